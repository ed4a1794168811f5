# PCL's own package file links VTK and Qt into every user of its io module and adds its compiler
# flags to ours, so the few libraries that we call are looked up directly.

# Sets RESULT to the folders that may hold PCL's headers: each root's in turn, the newest first.
function(voxpix_pcl_header_folders result)
  foreach(root ${ARGN})
    file(GLOB versions ${root}/include/pcl-*)
    list(SORT versions COMPARE NATURAL ORDER DESCENDING)
    list(APPEND folders ${versions} ${root}/include)
  endforeach()
  set(${result} ${folders} PARENT_SCOPE)
endfunction()

set(roots ${PCL_ROOT} $ENV{PCL_ROOT})
if(NOT roots)
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST prefixes)
  set(roots ${CMAKE_PREFIX_PATH} ${prefixes} /usr/local /usr)
endif()
voxpix_pcl_header_folders(folders ${roots})
find_path(PCL_INCLUDE_DIR pcl/pcl_config.h PATHS ${folders} NO_DEFAULT_PATH REQUIRED)
string(REGEX REPLACE "/include(/pcl-[^/]*)?/?$" "" pcl_prefix "${PCL_INCLUDE_DIR}")
add_library(voxpix::pcl INTERFACE IMPORTED)
target_include_directories(voxpix::pcl INTERFACE ${PCL_INCLUDE_DIR})
target_link_libraries(voxpix::pcl INTERFACE Eigen3::Eigen)
foreach(module common io io_ply filters kdtree search registration)
  find_library(PCL_${module}_LIBRARY pcl_${module} PATHS ${pcl_prefix}
    PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib NO_DEFAULT_PATH REQUIRED)
  target_link_libraries(voxpix::pcl INTERFACE ${PCL_${module}_LIBRARY})
endforeach()

# A PCL that was built for AVX aligns Eigen's types more widely, and frees its clouds to match. All
# of our code takes that alignment, but not the instruction set, so it still runs on any CPU.
file(GLOB package_files ${pcl_prefix}/share/pcl-*/PCLConfig.cmake
  ${pcl_prefix}/lib*/cmake/pcl/PCLConfig.cmake ${pcl_prefix}/lib/*/cmake/pcl/PCLConfig.cmake)
set(pcl_flags "")
foreach(package_file ${package_files})
  file(STRINGS ${package_file} lines REGEX "PCL_COMPILE_OPTIONS|PCL_DEFINITIONS")
  string(REGEX MATCHALL "-(m[a-z]|DEIGEN_)[A-Za-z0-9_=.+-]+" flags "${lines}")
  list(APPEND pcl_flags ${flags})
endforeach()
execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${pcl_flags} -dM -E -x c++ /dev/null
  OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
set(alignment "")
if(macros MATCHES "EIGEN_MAX_ALIGN_BYTES ([0-9]+)")
  set(alignment ${CMAKE_MATCH_1})
elseif(macros MATCHES "__AVX512F__")
  set(alignment 64)
elseif(macros MATCHES "__AVX__")
  set(alignment 32)
endif()
if(alignment)
  add_compile_definitions(EIGEN_MAX_ALIGN_BYTES=${alignment} EIGEN_MAX_STATIC_ALIGN_BYTES=${alignment})
endif()

set(VOXPIX_HAVE_PCL_GPU OFF)
if(VOXPIX_HAVE_CUDA)
  set(roots ${PCL_GPU_ROOT} $ENV{PCL_GPU_ROOT} ${pcl_prefix})
  voxpix_pcl_header_folders(folders ${roots})
  find_path(PCL_GPU_INCLUDE_DIR pcl/gpu/octree/octree.hpp HINTS ${folders})
  find_library(PCL_GPU_OCTREE_LIBRARY pcl_gpu_octree HINTS ${roots} PATH_SUFFIXES lib)
  find_library(PCL_GPU_CONTAINERS_LIBRARY pcl_gpu_containers HINTS ${roots} PATH_SUFFIXES lib)
  if(PCL_GPU_INCLUDE_DIR AND PCL_GPU_OCTREE_LIBRARY AND PCL_GPU_CONTAINERS_LIBRARY)
    add_library(voxpix::pcl_gpu INTERFACE IMPORTED)
    target_include_directories(voxpix::pcl_gpu INTERFACE ${PCL_GPU_INCLUDE_DIR})
    target_link_libraries(voxpix::pcl_gpu
      INTERFACE ${PCL_GPU_OCTREE_LIBRARY} ${PCL_GPU_CONTAINERS_LIBRARY} voxpix::pcl)
    set(VOXPIX_HAVE_PCL_GPU ON)
  endif()
endif()
