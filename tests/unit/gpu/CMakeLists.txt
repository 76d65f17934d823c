# A stand-in for NVIDIA's driver, under its name. The runtime finds it already loaded.
add_library(fake_driver SHARED driver/FakeDriver.cpp)
target_include_directories(fake_driver PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake-driver)

gangway_unit_tests(gpu gangway_static fake_driver)
