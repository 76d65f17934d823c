# The installation. The build folder's layout goes whole into PREFIX/lib/gangway, so that neither its
# headers nor the vendor's names shadow anything, whatever the prefix. PREFIX/bin has links.

set(home lib/gangway)
set(commands gwcc gwc++ gwfortran gwaccelinfo gwtoolkit)
configure_file(${PROJECT_SOURCE_DIR}/scripts/gwtoolkit ${PROJECT_BINARY_DIR}/bin/gwtoolkit COPYONLY)
foreach(folder bin compat include lib libexec)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder} DESTINATION ${home} USE_SOURCE_PERMISSIONS
          COMPONENT gangway REGEX "/lib/gangway/cuda$" EXCLUDE)
endforeach()
# What set-up fetched from NVIDIA, if anything. scripts/package leaves this component out.
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/gangway/cuda DESTINATION ${home}/lib/gangway OPTIONAL
        USE_SOURCE_PERMISSIONS COMPONENT toolkit)

find_program(GANGWAY_HELP2MAN help2man REQUIRED)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
foreach(command IN LISTS commands)
  file(CREATE_LINK ../${home}/bin/${command} ${CMAKE_CURRENT_BINARY_DIR}/bin/${command} SYMBOLIC)
  if(command STREQUAL gwaccelinfo)
    set(summary "describe the NVIDIA cards")
  elseif(command STREQUAL gwtoolkit)
    set(summary "fetch what GPU code needs from CUDA")
  else()
    set(summary "compile OpenACC and CUDA Fortran")
    install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME ${command}
            COMPONENT gangway)
  endif()
  add_custom_command(OUTPUT ${command}.1 DEPENDS gwcc gwaccelinfo manual.h2m VERBATIM
    COMMAND ${GANGWAY_HELP2MAN} --no-info --name ${summary} --version-string ${PROJECT_VERSION}
            --source "Gangway ${PROJECT_VERSION}" --include ${CMAKE_CURRENT_SOURCE_DIR}/manual.h2m
            --output ${command}.1 ${PROJECT_BINARY_DIR}/bin/${command})
  list(APPEND pages ${CMAKE_CURRENT_BINARY_DIR}/${command}.1)
endforeach()
add_custom_target(gangway_manual ALL DEPENDS ${pages})

install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin/ DESTINATION bin COMPONENT gangway)
install(FILES ${pages} DESTINATION share/man/man1 COMPONENT gangway)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
              ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md DESTINATION share/doc/gangway COMPONENT gangway)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION share/doc/gangway COMPONENT gangway)
foreach(name gangway gangway-compat)
  install(FILES modulefile DESTINATION share/modulefiles/${name} RENAME ${PROJECT_VERSION}
          COMPONENT gangway)
endforeach()

# For scripts/package.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "[0-9.]+" glibc ${glibc})
add_executable(launcher Launcher.cpp)
target_compile_definitions(launcher PRIVATE GANGWAY_GLIBC="${glibc}")
target_compile_options(launcher PRIVATE -O2)
target_link_options(launcher PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
target_link_libraries(launcher PRIVATE gangway_baseline)
