# The libraries, the header, the CMake package and the pkg-config file. All can be moved together.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gpucopy)

install(TARGETS gpucopy-static gpucopy-shared EXPORT gpucopy)
install(FILES include/gpucopy.h TYPE INCLUDE)
install(EXPORT gpucopy NAMESPACE gpucopy:: FILE gpucopy-targets.cmake DESTINATION ${package_folder})

write_basic_package_version_file(gpucopy-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/gpucopy-config.cmake.in gpucopy-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gpucopy-config.cmake
              ${PROJECT_BINARY_DIR}/gpucopy-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH libraries_to_headers
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/gpucopy.pc.in gpucopy.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gpucopy.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
