# What is installed. Each file finds the others by a relative path, so the prefix can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shoal)
install(TARGETS shoal shoal_static EXPORT shoal INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/shoal TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/shoal RENAME copyright)

install(EXPORT shoal NAMESPACE shoal:: FILE shoal-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/shoal-config.cmake cmake/shoal-embed.cmake DESTINATION ${package_folder})
write_basic_package_version_file(shoal-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/shoal-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_headers
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN shoal_link_flags " " private_libraries)
configure_file(cmake/shoal.pc.in shoal.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/shoal.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET shoal-cli)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET shoal-cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS shoal-cli)
  configure_file(cli/shoal.1.in shoal.1 @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/shoal.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Shoal authors" CACHE STRING "The maintainer that the .deb names")
  set(CPACK_PACKAGE_DESCRIPTION
    "Runs WGSL, GLSL and SPIR-V kernels, and parallel algorithms, on the best device
present. This package has the libraries, the headers and the command line.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # The loaders are opened at run time, and only the static library needs the compilers' packages.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, libegl1")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "glslang-dev, spirv-tools, libspirv-cross-c-shared-dev")
  include(CPack)
endif()
