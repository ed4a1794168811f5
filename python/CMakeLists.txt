# The package's binary. It holds the library and CUDA's runtime, and sees only the public headers.
add_library(voxpix_python MODULE)
voxpix_add_sources(voxpix_python native)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
set_target_properties(voxpix_python PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so INSTALL_RPATH_USE_LINK_PATH ON LINK_DEPENDS ${exports})
target_compile_definitions(voxpix_python PRIVATE
  Py_LIMITED_API=0x030A0000 VOXPIX_VERSION="${PROJECT_VERSION}")
target_include_directories(voxpix_python PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_options(voxpix_python PRIVATE "-Wl,--version-script=${exports}")
target_link_libraries(voxpix_python PRIVATE Python::Module Eigen3::Eigen $<LINK_ONLY:voxpix_core>)

install(TARGETS voxpix_python DESTINATION voxpix COMPONENT python EXCLUDE_FROM_ALL)
