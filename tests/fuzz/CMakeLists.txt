# Every build compiles these, so that they keep up with the library.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cc)
add_library(suiro_fuzz_objects OBJECT ${fuzz_sources})
target_link_libraries(suiro_fuzz_objects PUBLIC suiro_engine suiro_internal protobuf::libprotobuf
                      ZLIB::ZLIB)
target_include_directories(suiro_fuzz_objects SYSTEM PRIVATE "${generated_folder}")
suiro_compile_in_groups(suiro_fuzz_objects)

if(SUIRO_SANITIZE STREQUAL "address")
  add_executable(suiro_fuzz)
  target_link_libraries(suiro_fuzz PRIVATE suiro_fuzz_objects)
  target_link_options(suiro_fuzz PRIVATE -fsanitize=fuzzer)

  add_library(suiro_throwing_new OBJECT ../throwing_new.cc)
  target_link_options(suiro_throwing_new INTERFACE LINKER:--wrap=_Znwm)
  target_link_libraries(suiro_fuzz PRIVATE suiro_throwing_new)
  target_link_libraries(suiro_tests PRIVATE suiro_throwing_new)
endif()
