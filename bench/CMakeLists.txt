suiro_require(benchmark libbenchmark-dev)

add_executable(suiro_kernel_bench kernels.cc)
target_link_libraries(suiro_kernel_bench PRIVATE suiro suiro_internal benchmark::benchmark)
