# Flags and helpers that every part of the build shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Werror)
add_link_options(-fuse-ld=lld)

set(GANGWAY_SANITIZE "" CACHE STRING "The value of -fsanitize=, for scripts/sanitize")
if(GANGWAY_SANITIZE)
  add_compile_options(-fsanitize=${GANGWAY_SANITIZE} -fno-sanitize-recover=all -gline-tables-only
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${GANGWAY_SANITIZE})
endif()

find_program(GANGWAY_CCACHE ccache)
if(GANGWAY_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${GANGWAY_CCACHE})
endif()

# The .cpp files of the given folders, relative to the current one.
function(gangway_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()
