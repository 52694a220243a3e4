suiro_require(GTest libgtest-dev)

file(GLOB test_sources CONFIGURE_DEPENDS *.cc)
add_executable(suiro_tests ${test_sources})
target_link_libraries(suiro_tests PRIVATE suiro_engine suiro_internal protobuf::libprotobuf Snappy::snappy
                      GTest::gtest_main)
target_include_directories(suiro_tests SYSTEM PRIVATE "${generated_folder}")
suiro_compile_in_groups(suiro_tests)
add_test(NAME suiro_tests COMMAND suiro_tests)

# These see only what a user does. The ops that they register stay out of suiro_tests' way.
add_executable(suiro_shared_library_tests shared_library/custom_op_test.cc)
target_link_libraries(suiro_shared_library_tests PRIVATE suiro::suiro GTest::gtest_main)
add_test(NAME suiro_shared_library_tests COMMAND suiro_shared_library_tests)
