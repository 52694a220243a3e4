add_subdirectory(stand_in)
set(on_stand_in "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/stand_in")

add_executable(gpu_contract contract.cc)
target_link_libraries(gpu_contract PRIVATE suiro_nvidia)
add_dependencies(gpu_contract stand_in)
add_test(NAME gpu_contract COMMAND sh -c "\"$0\" | diff \"$1\" -" $<TARGET_FILE:gpu_contract>
         "${CMAKE_CURRENT_SOURCE_DIR}/contract.txt")
set_tests_properties(gpu_contract PROPERTIES ENVIRONMENT "${on_stand_in}")

# The engine is linked into suiro_tests, so it looks for the plugin beside them.
add_dependencies(suiro_tests stand_in)
file(CREATE_LINK "${PROJECT_BINARY_DIR}/libsuiro.cuda.so"
     "${PROJECT_BINARY_DIR}/tests/cpp/libsuiro.cuda.so" SYMBOLIC)
