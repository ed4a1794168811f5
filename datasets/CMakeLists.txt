add_library(voxpix_datasets STATIC)
voxpix_add_sources(voxpix_datasets .)
target_include_directories(voxpix_datasets PUBLIC .)
target_link_libraries(voxpix_datasets
  PUBLIC voxpix_algorithms fmt::fmt opencv_core opencv_imgproc opencv_imgcodecs
  PRIVATE voxpix::pcl PkgConfig::image_formats)
