# libsuiro.mpi.so, which the engine looks for beside itself when horovod::init is first called.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.0 QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "MPI was not found, so training on several machines is left out. "
                 "On Debian or Ubuntu: sudo apt-get install libopenmpi-dev openmpi-bin")
  return()
endif()

add_library(suiro_mpi MODULE mpi.cc)
target_include_directories(suiro_mpi PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_options(suiro_mpi PRIVATE -Wall -Wextra $<$<BOOL:${SUIRO_WERROR}>:-Werror>)
target_link_libraries(suiro_mpi PRIVATE MPI::MPI_CXX)
target_link_options(suiro_mpi PRIVATE LINKER:--as-needed)
# The dot keeps Python from taking it for a module.
set_target_properties(suiro_mpi PROPERTIES OUTPUT_NAME suiro.mpi
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(suiro suiro_mpi)
if(SUIRO_INSTALL)
  install(TARGETS suiro_mpi LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()

if(TARGET _engine)
  add_dependencies(_engine suiro_mpi)
  install(TARGETS suiro_mpi LIBRARY DESTINATION suiro COMPONENT python EXCLUDE_FROM_ALL)
  if(NOT SKBUILD)
    add_custom_command(TARGET suiro_mpi POST_BUILD VERBATIM
      COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:suiro_mpi> "${PROJECT_SOURCE_DIR}/python/suiro")
  endif()
endif()
