find_package(GTest REQUIRED)

# Makes build/tests/unit/NAME-tests from the .cpp files of the current folder. The other arguments
# are the libraries under test.
function(gangway_unit_tests name)
  gangway_sources(sources .)
  add_executable(${name}-tests ${sources})
  target_link_libraries(${name}-tests PRIVATE ${ARGN} GTest::gtest_main)
  set_target_properties(${name}-tests PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/unit)
endfunction()

add_subdirectory(parsers)

file(GLOB lists CONFIGURE_DEPENDS unit/*/CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
