suiro_require(Python python3-dev 3.10 COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "suiro's Python extension needs nanobind: "
                      "${Python_EXECUTABLE} -m pip install nanobind")
endif()

execute_process(COMMAND "${Python_EXECUTABLE}" -c "import numpy; print(numpy.get_include())"
                OUTPUT_VARIABLE numpy_include OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT numpy_include)
  message(FATAL_ERROR "suiro's Python extension needs NumPy: "
                      "${Python_EXECUTABLE} -m pip install numpy")
endif()

file(GLOB binding_sources CONFIGURE_DEPENDS *.cc)
nanobind_add_module(_engine NB_SUPPRESS_WARNINGS NOSTRIP ${binding_sources})
target_link_libraries(_engine PRIVATE suiro_engine suiro_internal)
target_include_directories(_engine SYSTEM PRIVATE "${numpy_include}")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(_engine PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
  target_link_options(_engine PRIVATE "LINKER:--wrap=__gxx_personality_v0")  # For thread_exit.cc.
endif()
set_source_files_properties(module.cc PROPERTIES
                            COMPILE_DEFINITIONS SUIRO_VERSION="${PROJECT_VERSION}")
suiro_compile_in_groups(_engine)

if(SKBUILD)
  set(schema_path "${CMAKE_CURRENT_BINARY_DIR}/schema.bin")
else()
  # Beside the Python source, so that the checkout can be imported.
  set_target_properties(_engine PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/python/suiro")
  set(schema_path "${PROJECT_SOURCE_DIR}/python/suiro/_src/proto/schema.bin")
endif()
suiro_describe_schema(python_schema "${schema_path}")
add_dependencies(_engine python_schema)

# The public modules have no files. Type checkers read their stubs, and start-up reads their index.
set(private_tree "${PROJECT_SOURCE_DIR}/python/suiro/_src")
file(GLOB api_tables CONFIGURE_DEPENDS "${private_tree}/api/*.py")
function(suiro_write_api_files target stubs index)
  add_custom_command(OUTPUT "${index}" "${stubs}/__init__.pyi" VERBATIM
                     DEPENDS write_api_files.py "${private_tree}/importing/registry.py" ${api_tables}
                     COMMAND "${Python_EXECUTABLE}" -B
                             "${CMAKE_CURRENT_SOURCE_DIR}/write_api_files.py" "${stubs}" "${index}")
  add_custom_target(${target} DEPENDS "${index}")
endfunction()
if(NOT SKBUILD)
  suiro_write_api_files(checkout_api "${PROJECT_SOURCE_DIR}/python/suiro-stubs"
                        "${private_tree}/api/index.bin")
  add_dependencies(_engine checkout_api)
endif()
suiro_write_api_files(wheel_api "${CMAKE_CURRENT_BINARY_DIR}/stubs"
                      "${CMAKE_CURRENT_BINARY_DIR}/index.bin")

# A wheel holds the Python source and the component `python`, which the target python_package builds.
add_custom_target(python_package)
add_dependencies(python_package _engine wheel_api)
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT _engine.pyi DEPENDS _engine write_stub.py VERBATIM
                     COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/write_stub.py"
                             $<TARGET_FILE:_engine> _engine.pyi)
  target_sources(python_package PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/_engine.pyi")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/_engine.pyi" DESTINATION suiro
          COMPONENT python EXCLUDE_FROM_ALL)
endif()
install(TARGETS _engine LIBRARY DESTINATION suiro COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/stubs/" DESTINATION suiro
        COMPONENT python EXCLUDE_FROM_ALL)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/index.bin" DESTINATION suiro/_src/api
        COMPONENT python EXCLUDE_FROM_ALL)
install(FILES "${schema_path}" DESTINATION suiro/_src/proto COMPONENT python EXCLUDE_FROM_ALL)
