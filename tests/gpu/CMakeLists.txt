add_subdirectory(stand_in)
set(on_stand_in "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/stand_in")

add_executable(gpu_contract contract.cc)
target_link_libraries(gpu_contract PRIVATE suiro_nvidia)
add_dependencies(gpu_contract stand_in)
add_test(NAME gpu_contract COMMAND sh -c "\"$0\" | diff \"$1\" -" $<TARGET_FILE:gpu_contract>
         "${CMAKE_CURRENT_SOURCE_DIR}/contract.txt")

suiro_require(GTest libgtest-dev)
add_executable(gpu_plugin_tests card_test.cc libraries_test.cc stand_in_test.cc)
target_link_libraries(gpu_plugin_tests PRIVATE suiro_nvidia GTest::gtest_main)
target_compile_options(gpu_plugin_tests PRIVATE -O0)
set_target_properties(gpu_plugin_tests PROPERTIES UNITY_BUILD ON BUILD_RPATH "$ORIGIN:$ORIGIN/../..")
add_dependencies(gpu_plugin_tests stand_in)
add_test(NAME gpu_plugin_tests COMMAND gpu_plugin_tests)
set_tests_properties(gpu_contract gpu_plugin_tests PROPERTIES
                     ENVIRONMENT "${on_stand_in};CUDA_VISIBLE_DEVICES=0,1")

find_path(suiro_cuda_headers cublas_v2.h HINTS ENV CUDA_HOME PATHS /usr/local/cuda
          PATH_SUFFIXES include)
if(suiro_cuda_headers)
  add_library(gpu_declarations OBJECT declarations.cc)
  target_include_directories(gpu_declarations SYSTEM PRIVATE "${suiro_cuda_headers}")
  target_link_libraries(gpu_declarations PRIVATE suiro_nvidia)
  target_compile_options(gpu_declarations PRIVATE -Wno-deprecated-declarations)
endif()

# The engine is linked into suiro_tests, so it looks for the plugin beside them.
add_dependencies(suiro_tests stand_in)
file(CREATE_LINK "${PROJECT_BINARY_DIR}/libsuiro.cuda.so"
     "${PROJECT_BINARY_DIR}/tests/cpp/libsuiro.cuda.so" SYMBOLIC)
