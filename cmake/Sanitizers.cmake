# SUIRO_SANITIZE builds everything with Clang's sanitizers: "address" (with undefined behaviour, and
# libFuzzer's coverage) or "thread".
set(SUIRO_SANITIZE "" CACHE STRING "Sanitizers to build with: address or thread")
if(NOT SUIRO_SANITIZE)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "SUIRO_SANITIZE needs Clang: give -DCMAKE_CXX_COMPILER=clang++")
endif()

# Optimising instrumented code takes longer than the tests take without it, so only a long run, which
# asks for RelWithDebInfo, gets that.
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -gline-tables-only")
set(CMAKE_CXX_FLAGS_RELWITHDEBINFO "-O1 -gline-tables-only")
if(SUIRO_SANITIZE STREQUAL "address")
  set(checks -fsanitize=address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all)
  add_compile_options(${checks} -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth
                      "-fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/unguided.txt")
  add_compile_definitions(SUIRO_ADDRESS_SANITIZER)
  add_link_options(${checks})
elseif(SUIRO_SANITIZE STREQUAL "thread")
  add_compile_options(-fsanitize=thread)
  # Races do not depend on the width of a vector.
  add_compile_definitions(HWY_COMPILE_ONLY_STATIC)
  add_link_options(-fsanitize=thread)
else()
  message(FATAL_ERROR "SUIRO_SANITIZE is '${SUIRO_SANITIZE}', but must be address or thread")
endif()
