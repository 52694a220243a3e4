# These see only the headers and the library, as a client does, and need no optimiser.
enable_language(C)
suiro_require(GTest libgtest-dev)
add_compile_options(-O0 -Wall -Wextra $<$<BOOL:${SUIRO_WERROR}>:-Werror>)

file(GLOB c_api_tests CONFIGURE_DEPENDS *.cc)
add_executable(c_api_tests ${c_api_tests})
target_link_libraries(c_api_tests PRIVATE suiro_tensorflow GTest::gtest_main Threads::Threads)
suiro_compile_in_groups(c_api_tests)
add_test(NAME c_api_tests COMMAND c_api_tests)

add_executable(c_client c_client.c)
target_compile_options(c_client PRIVATE -std=c99 -pedantic -Wstrict-prototypes)
target_link_libraries(c_client PRIVATE suiro_tensorflow)
add_test(NAME c_api_from_c COMMAND c_client)

add_test(NAME c_api_exports COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_exports"
         $<TARGET_FILE:suiro_tensorflow> "${PROJECT_SOURCE_DIR}/include/tensorflow")

if(SUIRO_PYTHON)
  add_test(NAME c_api_shares_a_process
           COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/share_process.py"
                   $<TARGET_FILE:suiro> $<TARGET_FILE:suiro_tensorflow>)
endif()
