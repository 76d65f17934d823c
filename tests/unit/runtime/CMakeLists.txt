gangway_unit_tests(runtime gangway_static)
target_compile_options(runtime-tests PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
target_precompile_headers(runtime-tests PRIVATE <gtest/gtest.h> <numeric> <span> <thread>)
