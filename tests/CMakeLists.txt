include(GoogleTest)
set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

# The library's own tests need neither PCL nor OpenCV, so they also run cross-compiled.
add_library(voxpix_conformance OBJECT library/conformance_test.cpp library/mapping_test.cpp)
voxpix_set_flags(voxpix_conformance)
target_include_directories(voxpix_conformance PUBLIC . ${PROJECT_SOURCE_DIR}/variants)
target_link_libraries(voxpix_conformance PUBLIC voxpix_algorithms GTest::gmock GTest::gmock_main)

add_executable(library_tests)
voxpix_add_sources(library_tests library/callers)
target_link_libraries(library_tests PRIVATE voxpix_conformance voxpix_core)
set(filter *)
if(CMAKE_CROSSCOMPILING)
  set(filter -Fork.*)  # qemu itself fails when a child of fork() starts a thread
endif()
gtest_discover_tests(library_tests ${discovery} TEST_FILTER "${filter}" PROPERTIES TIMEOUT 300)

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(emulator)
endif()
if(NOT VOXPIX_HARNESS)
  return()
endif()

add_library(voxpix_test_support STATIC)
voxpix_add_sources(voxpix_test_support support)
target_include_directories(voxpix_test_support PUBLIC .)
target_link_libraries(voxpix_test_support PUBLIC voxpix_harness GTest::gmock rapidcheck)

# One program for each other folder that holds *_test.cpp files.
file(GLOB test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders library emulator)
foreach(folder ${folders})
  add_executable(${folder}_tests)
  voxpix_add_sources(${folder}_tests ${folder})
  target_link_libraries(${folder}_tests PRIVATE voxpix_test_support voxpix::pcl)
  gtest_discover_tests(${folder}_tests ${discovery})
endforeach()
