# `cmake --install` and CPack.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/voxpix)

install(TARGETS voxpix_library EXPORT voxpix COMPONENT library)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT library)
install(EXPORT voxpix NAMESPACE voxpix:: FILE voxpix-targets.cmake
  DESTINATION ${package_dir} COMPONENT library)
write_basic_package_version_file(voxpix-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/voxpix-config.cmake ${PROJECT_BINARY_DIR}/voxpix-config-version.cmake
  DESTINATION ${package_dir} COMPONENT library)
install(FILES LICENSE TYPE DOC COMPONENT library)

if(VOXPIX_HARNESS)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(voxpix voxpix_python_runner PROPERTIES
    INSTALL_RPATH $ORIGIN/${bin_to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS voxpix voxpix_python_runner COMPONENT command)
  install(DIRECTORY harness/sweeps harness/peers examples DESTINATION ${CMAKE_INSTALL_DATADIR}/voxpix
    COMPONENT command PATTERN .venv EXCLUDE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
