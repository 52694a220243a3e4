# The target `stand_in`: NVIDIA's libraries by their real names, in BUILD/stand_in.
add_custom_target(stand_in ALL)
add_dependencies(stand_in suiro_cuda)

function(suiro_stand_in name version)
  set(target stand_in_${name})
  add_library(${target} SHARED ${ARGN})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/plugins/cuda")
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${SUIRO_WERROR}>:-Werror>)
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${version}
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/stand_in"
                        BUILD_RPATH_USE_ORIGIN ON)
  if(NOT name STREQUAL "cuda")
    target_link_libraries(${target} PRIVATE stand_in_cuda)
  endif()
  add_dependencies(stand_in ${target})
endfunction()

suiro_stand_in(cuda 1 driver.cc grid.cc memory.cc programs.cc)
target_link_libraries(stand_in_cuda PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# What comes before each program's text, as a string literal.
set(preamble kernel_abi.h cuda_on_host.inc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preamble})
set(preamble_text "")
foreach(file ${preamble})
  file(READ ${file} text)
  string(APPEND preamble_text "${text}")
endforeach()
file(CONFIGURE OUTPUT preamble.inc CONTENT "R\"preamble(@preamble_text@)preamble\"\n" @ONLY)
target_include_directories(stand_in_cuda PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

add_library(stand_in_gemm OBJECT gemm.cc)
target_compile_options(stand_in_gemm PRIVATE -Wall -Wextra -Wno-psabi -ffp-contract=fast)

suiro_stand_in(nvrtc 13 nvrtc.cc)
suiro_stand_in(cublas 13 cublas.cc $<TARGET_OBJECTS:stand_in_gemm>)
suiro_stand_in(cudnn 9 convolve.cc cudnn.cc $<TARGET_OBJECTS:stand_in_gemm>)
