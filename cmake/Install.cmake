# What `cmake --install` gives: the headers, the library, a CMake package and a pkg-config file.
# None holds the prefix, so the installed folder can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS suiro EXPORT suiro INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/suiro TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# Every dependency is private to the library, so the exported targets are the whole package.
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/suiro")
install(EXPORT suiro NAMESPACE suiro:: FILE suiroConfig.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(suiroConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/suiroConfigVersion.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH pkgconfig_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
     "${CMAKE_INSTALL_PREFIX}")
string(REGEX REPLACE "/$" "" pkgconfig_to_prefix "${pkgconfig_to_prefix}")
cmake_path(APPEND pkgconfig_libdir "\${prefix}" "${CMAKE_INSTALL_LIBDIR}")
cmake_path(APPEND pkgconfig_includedir "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")
configure_file(cmake/suiro.pc.in suiro.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/suiro.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
