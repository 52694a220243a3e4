# libtensorflow.so: TensorFlow's C API over a private copy of the engine. See docs/c_api.md.

# The release of TensorFlow whose API it follows.
set(api_version 2.21.0)
set(built_folder "${PROJECT_BINARY_DIR}/tensorflow")

file(GLOB c_api_sources CONFIGURE_DEPENDS *.cc)
add_library(suiro_tensorflow SHARED ${c_api_sources})
set_target_properties(suiro_tensorflow PROPERTIES
  OUTPUT_NAME tensorflow VERSION ${api_version} SOVERSION 2
  LIBRARY_OUTPUT_DIRECTORY "${built_folder}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_compile_definitions(suiro_tensorflow PRIVATE
  SUIRO_C_API_VERSION="${api_version}+suiro.${PROJECT_VERSION}")
target_include_directories(suiro_tensorflow PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_include_directories(suiro_tensorflow SYSTEM PRIVATE "${generated_folder}")
target_link_libraries(suiro_tensorflow PRIVATE suiro_engine suiro_internal protobuf::libprotobuf)
# The engine's threads outlive every call, so the library is never unloaded.
target_link_options(suiro_tensorflow PRIVATE
  LINKER:--gc-sections LINKER:-Bsymbolic-functions LINKER:--no-undefined LINKER:--as-needed
  LINKER:-z,nodelete "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  ${strip_in_release})
suiro_compile_in_groups(suiro_tensorflow)

# TensorFlow keeps part of the API in a second library, which its clients link too.
file(MAKE_DIRECTORY "${built_folder}")
set(aliases libtensorflow_framework.so libtensorflow_framework.so.2)
list(TRANSFORM aliases PREPEND "${built_folder}/")
foreach(alias IN LISTS aliases)
  file(CREATE_LINK libtensorflow.so.2 "${alias}" SYMBOLIC)
endforeach()

if(NOT SUIRO_INSTALL)
  return()
endif()

# Neither folder is searched by default, so a real TensorFlow is never shadowed by accident.
set(library_folder "${CMAKE_INSTALL_LIBDIR}/suiro/tensorflow")
set(header_folder "${CMAKE_INSTALL_INCLUDEDIR}/suiro/tensorflow")
install(TARGETS suiro_tensorflow LIBRARY DESTINATION "${library_folder}" COMPONENT tensorflow)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/tensorflow" DESTINATION "${header_folder}"
        COMPONENT tensorflow)
install(FILES ${aliases} DESTINATION "${library_folder}" COMPONENT tensorflow)

file(RELATIVE_PATH headers_from_library "${CMAKE_INSTALL_FULL_LIBDIR}/suiro/tensorflow"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}/suiro/tensorflow")
configure_file(tensorflow.pc.in tensorflow.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/tensorflow.pc" DESTINATION "${library_folder}/pkgconfig"
        COMPONENT tensorflow)
