cmake_minimum_required(VERSION 3.21)
project(suiro VERSION 0.1.0 LANGUAGES CXX)

option(SUIRO_PYTHON "Build the Python extension" OFF)
option(SUIRO_TESTS "Build the C++ tests" OFF)
option(SUIRO_EXAMPLES "Build the C++ examples" OFF)
option(SUIRO_BENCHMARKS "Build the kernel benchmarks" OFF)
option(SUIRO_C_API "Build libtensorflow.so" ${PROJECT_IS_TOP_LEVEL})
option(SUIRO_INSTALL "Let cmake --install install the library" ${PROJECT_IS_TOP_LEVEL})
option(SUIRO_MPI "Build the MPI plugin, if MPI is found" ON)
option(SUIRO_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# The vector loops are written by hand, so -O3 adds only build time and size.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Sanitizers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Schema.cmake)
include(cmake/Unity.cmake)

# What code inside the project compiles with: the private headers and their dependencies.
add_library(suiro_internal INTERFACE)
target_include_directories(suiro_internal INTERFACE src)
target_link_libraries(suiro_internal INTERFACE fmt::fmt hwy::hwy Threads::Threads)
# Contraction would let the compiler round a loop's body and its tail differently.
target_compile_options(suiro_internal INTERFACE
  -Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers -Wno-psabi
  -ffp-contract=off -fno-math-errno -fno-semantic-interposition
  -ffunction-sections -fdata-sections $<$<BOOL:${SUIRO_WERROR}>:-Werror>)
# On ARM, GCC's first scheduling pass hoists so many loads that GEMM's sums spill from registers.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  target_compile_options(suiro_internal INTERFACE -fno-schedule-insns)
endif()

# The whole engine, internals included: for the Python extension, the tests and the tools.
file(GLOB_RECURSE suiro_sources CONFIGURE_DEPENDS src/*.cc)
list(FILTER suiro_sources EXCLUDE REGEX "/src/c_api/[^/]*$")
add_library(suiro_engine STATIC ${suiro_sources} ${schema_sources} ${schema_headers})
target_include_directories(suiro_engine PUBLIC include)
target_include_directories(suiro_engine SYSTEM PRIVATE "${generated_folder}")
target_link_libraries(suiro_engine PRIVATE suiro_internal protobuf::libprotobuf ZLIB::ZLIB
                      Snappy::snappy PNG::PNG JPEG::JPEG GIF::GIF ${suiro_re2}
                      ${suiro_farmhash} ${suiro_isal} ${CMAKE_DL_LIBS})
# Eigen is slow to compile, so only the files that need it may include it.
get_target_property(eigen_include Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set_source_files_properties(src/kernels/incomplete_functions.cc
  PROPERTIES COMPILE_OPTIONS "-isystem${eigen_include}")
suiro_compile_in_groups(suiro_engine)

# The library that users link. It exports what include/suiro declares, and nothing else.
add_library(suiro SHARED $<TARGET_OBJECTS:suiro_engine>)
add_library(suiro::suiro ALIAS suiro)
target_include_directories(suiro PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(suiro PUBLIC cxx_std_20)
target_link_libraries(suiro PRIVATE suiro_engine)
set(export_list "${PROJECT_SOURCE_DIR}/cmake/exports.map")
target_link_options(suiro PRIVATE LINKER:--gc-sections LINKER:-Bsymbolic-functions
                    LINKER:--as-needed "LINKER:--version-script=${export_list}")
# The headers' structs may grow in a minor release. The library is never unloaded, since its threads
# last as long as the process.
set_target_properties(suiro PROPERTIES LINK_DEPENDS "${export_list}" VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(suiro PRIVATE LINKER:-z,nodelete)
# The names of internal functions would be a fifth of a library. RelWithDebInfo keeps them.
set(strip_in_release $<$<CONFIG:Release>:LINKER:--strip-all>)
target_link_options(suiro PRIVATE ${strip_in_release})
if(SUIRO_INSTALL)
  include(cmake/Install.cmake)
endif()

add_executable(generate_ops EXCLUDE_FROM_ALL tools/generate_ops.cc)
target_link_libraries(generate_ops PRIVATE suiro_engine suiro_internal)

if(SUIRO_C_API)
  add_subdirectory(src/c_api)
endif()
if(SUIRO_PYTHON)
  add_subdirectory(python/bindings)
endif()
if(SUIRO_MPI AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(plugins/mpi)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(plugins/cuda)
endif()
if(SUIRO_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(tests/fuzz)
  # The stand-in for a GPU switches stacks and catches faults, which sanitizers do not follow.
  if(TARGET suiro_cuda AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT SUIRO_SANITIZE)
    add_subdirectory(tests/gpu)
  endif()
  if(SUIRO_C_API)
    add_subdirectory(tests/c_api)
  endif()
endif()
if(SUIRO_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SUIRO_BENCHMARKS)
  add_subdirectory(bench)
endif()
