# Compiles src/formats/proto: to C++ for the library, and to descriptors for Python's messages.
set(schema_folder "${PROJECT_SOURCE_DIR}/src/formats/proto")
set(generated_folder "${PROJECT_BINARY_DIR}/generated")
file(GLOB schema_files CONFIGURE_DEPENDS "${schema_folder}/*.proto")
file(MAKE_DIRECTORY "${generated_folder}/formats/proto")
get_target_property(protobuf_include protobuf::libprotobuf INTERFACE_INCLUDE_DIRECTORIES)
set(protoc protobuf::protoc -I "${PROJECT_SOURCE_DIR}/src" -I "${protobuf_include}")

set(cpp_schema_files ${schema_files})
list(FILTER cpp_schema_files EXCLUDE REGEX "/config.proto$")
foreach(file IN LISTS cpp_schema_files)
  cmake_path(GET file STEM stem)
  list(APPEND schema_sources "${generated_folder}/formats/proto/${stem}.pb.cc")
  list(APPEND schema_headers "${generated_folder}/formats/proto/${stem}.pb.h")
endforeach()
# src/formats/message_text.h says why the classes are lite, and the descriptors apart from them.
add_custom_command(OUTPUT ${schema_sources} ${schema_headers}
                   COMMAND ${protoc} "--cpp_out=lite:${generated_folder}" ${cpp_schema_files}
                   DEPENDS ${cpp_schema_files} COMMENT "Compiling the protobuf schema" VERBATIM)
set(descriptors "${generated_folder}/formats/proto/descriptors")
add_custom_command(OUTPUT "${descriptors}.inc"
                   COMMAND ${protoc} --include_imports --descriptor_set_out "${descriptors}.bin"
                           ${cpp_schema_files}
                   COMMAND "${CMAKE_COMMAND}" "-DIN=${descriptors}.bin" "-DOUT=${descriptors}.inc"
                           -P "${CMAKE_CURRENT_LIST_DIR}/Embed.cmake"
                   DEPENDS ${cpp_schema_files} COMMENT "Embedding the protobuf schema" VERBATIM)
list(APPEND schema_headers "${descriptors}.inc")
# Generated code is slow to compile, and its time goes to libprotobuf's own loops.
set_source_files_properties(${schema_sources} PROPERTIES COMPILE_OPTIONS "-w;-O1")

# Adds a target that writes the schema's descriptors to `path`.
function(suiro_describe_schema target path)
  add_custom_command(OUTPUT "${path}"
                     COMMAND ${protoc} --include_imports --descriptor_set_out "${path}"
                             ${schema_files}
                     DEPENDS ${schema_files} COMMENT "Describing the protobuf schema" VERBATIM)
  add_custom_target(${target} DEPENDS "${path}")
endfunction()
