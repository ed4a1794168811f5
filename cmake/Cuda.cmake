# Which nvcc to use, and for which cards.

# Sets RESULT to the nvcc that the user names, or else to the first of CUDA 12 or later that is
# found. If there is none it is empty, and the build goes on without CUDA.
function(voxpix_find_nvcc result)
  if(CMAKE_CUDA_COMPILER)
    find_program(named ${CMAKE_CUDA_COMPILER} NO_CACHE REQUIRED)
    set(candidates ${named})
  elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
    get_filename_component(candidates "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS flags)
    if(NOT EXISTS "${candidates}")
      message(FATAL_ERROR "voxpix: CUDACXX is $ENV{CUDACXX}, which is no program")
    endif()
  else()
    # NVIDIA's installer leaves the toolkit off PATH, where a distribution's older one may stand.
    cmake_path(CONVERT "$ENV{CUDA_PATH}/bin:$ENV{PATH}:/usr/local/cuda/bin" TO_CMAKE_PATH_LIST folders)
    list(REMOVE_ITEM folders /bin ${CMAKE_IGNORE_PATH})
    list(TRANSFORM folders APPEND /nvcc OUTPUT_VARIABLE candidates)
  endif()

  set(${result} "" PARENT_SCOPE)
  foreach(nvcc ${candidates})
    execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
    if(NOT banner MATCHES "release ([0-9.]+)")
      continue()
    elseif(CMAKE_MATCH_1 VERSION_LESS 12)
      message(STATUS "voxpix: ${nvcc} is CUDA ${CMAKE_MATCH_1}, and the GPU variants need 12 or later")
    else()
      set(${result} ${nvcc} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Sets RESULT to the architectures that the user names; or else to those of this machine's cards; or
# else to one of each family, whose machine code also runs on the family's later cards.
function(voxpix_choose_architectures result nvcc)
  set(named ${CMAKE_CUDA_ARCHITECTURES})
  if(NOT named)
    set(named $ENV{CUDAARCHS})
  endif()
  # A parent project that names none has nvcc's default: 52 with CUDA 12, and 75 with CUDA 13.
  if(NOT PROJECT_IS_TOP_LEVEL AND "${named}" STREQUAL "75")
    set(named "")
  endif()
  list(FILTER named EXCLUDE REGEX "^([1-6][0-9]|7[0-4])(-.*)?$")
  if(named AND NOT named MATCHES "^(all|all-major|native)$")
    set(${result} ${named} PARENT_SCOPE)
    return()
  endif()

  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(FILTER known EXCLUDE REGEX "^([1-6][0-9]|7[0-4])$")
  set(cards "")
  if(NOT named MATCHES "^all" AND NOT CMAKE_CROSSCOMPILING)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE capabilities ERROR_QUIET)
    string(REPLACE "." "" capabilities "${capabilities}")
    string(REGEX MATCHALL "[0-9]+" cards "${capabilities}")
  endif()
  voxpix_keep_known(cards "${known}")
  if(cards)
    set(ptx 75)  # so that it still runs on any other card, if the driver is new enough
  else()
    set(cards 75 80 90 100 120)
    if(named STREQUAL "all")
      list(APPEND cards 86 89)
    endif()
    if(named STREQUAL "all" OR CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
      list(APPEND cards 87 110)  # Jetsons, which take no other card's machine code
    endif()
    voxpix_keep_known(cards "${known}")
    list(GET cards -1 ptx)  # for cards that are newer than the toolkit
  endif()
  list(TRANSFORM cards APPEND -real)
  set(${result} ${cards} ${ptx}-virtual PARENT_SCOPE)
endfunction()

# Sorts the list NAME, and drops what is not in KNOWN.
function(voxpix_keep_known name known)
  list(JOIN known "|" pattern)
  set(kept ${${name}})
  list(FILTER kept INCLUDE REGEX "^(${pattern})$")
  list(REMOVE_DUPLICATES kept)
  list(SORT kept COMPARE NATURAL)
  set(${name} ${kept} PARENT_SCOPE)
endfunction()
