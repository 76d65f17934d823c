# The Fortran modules. The front end looks for them, and for Flang's own, in ../include/flang.

set(folder ${PROJECT_BINARY_DIR}/include/flang)
foreach(name __cuda_builtins __fortran_builtins __fortran_ieee_exceptions __fortran_type_info
        ieee_arithmetic ieee_exceptions ieee_features iso_c_binding iso_fortran_env
        iso_fortran_env_impl)
  configure_file(${GANGWAY_LLVM_ROOT}/include/flang/${name}.mod ${folder}/${name}.mod COPYONLY)
endforeach()
