gangway_unit_tests(runtime gangway_static)
target_compile_options(runtime-tests PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
target_precompile_headers(runtime-tests PRIVATE <gtest/gtest.h> <numeric> <span> <thread>)

# The emulator lets a kernel reach its own stack, so its variables must really be there.
if(GANGWAY_SANITIZE MATCHES address)
  target_compile_options(runtime-tests PRIVATE -fsanitize-address-use-after-return=never)
endif()
