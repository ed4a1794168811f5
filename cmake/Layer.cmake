# Gives TARGET our warnings and every source file under the named folders, so that a new file needs
# no entry anywhere. A file's path says what it needs: *.cu and cuda/ need CUDA, *npp* needs NPP and
# *pcl_gpu* needs PCL's GPU modules.
function(voxpix_add_sources target)
  foreach(folder ${ARGN})
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
      ${folder}/*.cpp ${folder}/*.cu)
    list(APPEND sources ${found})
  endforeach()
  if(NOT VOXPIX_HAVE_CUDA)
    list(FILTER sources EXCLUDE REGEX "\\.cu$|(^|/)cuda/")
  endif()
  if(NOT VOXPIX_HAVE_NPP)
    list(FILTER sources EXCLUDE REGEX "npp")
  endif()
  if(NOT VOXPIX_HAVE_PCL_GPU)
    list(FILTER sources EXCLUDE REGEX "pcl_gpu")
  endif()
  target_sources(${target} PRIVATE ${sources})
  voxpix_set_flags(${target})
endfunction()

function(voxpix_set_flags target)
  # No implicit fused multiply-add on the host, and none of a parent project's fast math: the same
  # source gives the same bits on every CPU.
  set(host -Wall -Wextra -fno-fast-math -ffp-contract=off)
  list(JOIN host , host_for_nvcc)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${host};-Wshadow>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo;-Xcompiler=${host_for_nvcc}>")
  if(VOXPIX_WERROR)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
  endif()
endfunction()
