suiro_require(GTest libgtest-dev)

file(GLOB test_sources CONFIGURE_DEPENDS *.cc)
add_executable(suiro_tests ${test_sources})
target_link_libraries(suiro_tests PRIVATE suiro_engine suiro_internal protobuf::libprotobuf Snappy::snappy
                      GTest::gtest_main)
target_include_directories(suiro_tests SYSTEM PRIVATE "${generated_folder}")
suiro_compile_in_groups(suiro_tests)
# qemu-user ignores EveryOp's limit on memory, and aborts when a forked child starts a thread.
add_test(NAME suiro_tests COMMAND suiro_tests
         --gtest_filter=$<IF:$<BOOL:${CMAKE_CROSSCOMPILING}>,-EveryOp.*,*>)

# These see only what a user does. The ops that they register stay out of suiro_tests' way.
file(GLOB user_sources CONFIGURE_DEPENDS shared_library/*.cc)
add_executable(suiro_shared_library_tests ${user_sources})
suiro_compile_in_groups(suiro_shared_library_tests)
target_link_libraries(suiro_shared_library_tests PRIVATE suiro::suiro GTest::gtest_main)
add_test(NAME suiro_shared_library_tests COMMAND suiro_shared_library_tests)

if(TARGET suiro_mpi)
  find_program(suiro_mpirun mpirun REQUIRED)
  add_test(NAME three_ranks COMMAND "${suiro_mpirun}" --allow-run-as-root --oversubscribe -np 3
           --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo
           $<TARGET_FILE:suiro_tests> --gtest_filter=Horovod.*)
  add_dependencies(suiro_tests suiro_mpi)
  # The engine is linked into the tests, so it would look for the plugin beside them.
  add_custom_command(TARGET suiro_tests POST_BUILD VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E create_symlink $<TARGET_FILE:suiro_mpi>
            $<TARGET_FILE_DIR:suiro_tests>/libsuiro.mpi.so)
endif()
