# libsuiro.cuda.so, which the engine looks for beside itself when it first needs a GPU. It loads
# NVIDIA's libraries at run time, so building it needs none of them.

# The part that tests and tools share with the plugin.
add_library(suiro_nvidia STATIC compiler.cc disk_cache.cc library.cc)
set_target_properties(suiro_nvidia PROPERTIES UNITY_BUILD ON)
target_include_directories(suiro_nvidia PUBLIC . "${PROJECT_SOURCE_DIR}/src"
                           "${PROJECT_SOURCE_DIR}/include")
target_compile_options(suiro_nvidia PUBLIC -Wall -Wextra $<$<BOOL:${SUIRO_WERROR}>:-Werror>)
target_link_libraries(suiro_nvidia PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(suiro_cuda MODULE card.cc convolutions.cc even_padding.cc kernels.cc platform.cc
            products.cc)
target_link_libraries(suiro_cuda PRIVATE suiro_nvidia)
target_link_options(suiro_cuda PRIVATE LINKER:--as-needed LINKER:-z,nodelete)
# The dot keeps Python from taking it for a module.
set_target_properties(suiro_cuda PROPERTIES OUTPUT_NAME suiro.cuda UNITY_BUILD ON
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(suiro suiro_cuda)
if(SUIRO_INSTALL)
  install(TARGETS suiro_cuda LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()

if(TARGET suiro_tensorflow)
  add_dependencies(suiro_tensorflow suiro_cuda)
  file(CREATE_LINK ../libsuiro.cuda.so "${PROJECT_BINARY_DIR}/tensorflow/libsuiro.cuda.so" SYMBOLIC)
  if(SUIRO_INSTALL)
    install(TARGETS suiro_cuda LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/suiro/tensorflow"
            COMPONENT tensorflow)
  endif()
endif()

if(TARGET _engine)
  add_dependencies(_engine suiro_cuda)
  install(TARGETS suiro_cuda LIBRARY DESTINATION suiro COMPONENT python EXCLUDE_FROM_ALL)
  if(NOT SKBUILD)
    add_custom_command(TARGET suiro_cuda POST_BUILD VERBATIM
      COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:suiro_cuda> "${PROJECT_SOURCE_DIR}/python/suiro")
  endif()
endif()

add_executable(compile_kernels EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/tools/compile_kernels.cc")
target_link_libraries(compile_kernels PRIVATE suiro_nvidia)
set_target_properties(compile_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
