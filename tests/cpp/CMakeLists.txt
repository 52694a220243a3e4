suiro_require(GTest libgtest-dev)

file(GLOB test_sources CONFIGURE_DEPENDS *.cc)
add_executable(suiro_tests ${test_sources})
target_link_libraries(suiro_tests PRIVATE suiro suiro_internal GTest::gtest_main)
add_test(NAME suiro_tests COMMAND suiro_tests)
