# Each layer's folder is its include root, so a header from a later layer does not compile here.
add_library(voxpix_algorithms STATIC)
voxpix_add_sources(voxpix_algorithms .)
target_include_directories(voxpix_algorithms PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(voxpix_algorithms PUBLIC Eigen3::Eigen)
target_compile_features(voxpix_algorithms PUBLIC cxx_std_17)
