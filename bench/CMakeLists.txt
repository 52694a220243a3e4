suiro_require(benchmark libbenchmark-dev)

add_executable(suiro_kernel_bench kernels.cc)
target_link_libraries(suiro_kernel_bench PRIVATE suiro_engine suiro_internal benchmark::benchmark)

add_executable(suiro_peak peak.cc)
target_compile_options(suiro_peak PRIVATE -O2 -march=native -ffp-contract=fast)
target_link_libraries(suiro_peak PRIVATE Threads::Threads)

add_executable(suiro_latency latency.cc)
target_link_libraries(suiro_latency PRIVATE suiro::suiro)

if(SUIRO_C_API)
  add_executable(suiro_c_api_bench c_api.cc)
  target_link_libraries(suiro_c_api_bench PRIVATE suiro_tensorflow)
endif()
