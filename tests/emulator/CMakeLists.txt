# The `cuda` variants' own sources, compiled as C++ against include/ and run on the CPU.
find_package(Boost REQUIRED CONFIG COMPONENTS context)

include(CheckCXXSourceRuns)
set(CMAKE_REQUIRED_FLAGS -fsanitize=address,alignment,bounds -fno-sanitize-recover=all)
set(sanitizers ${CMAKE_REQUIRED_FLAGS})
list(JOIN CMAKE_REQUIRED_FLAGS " " CMAKE_REQUIRED_FLAGS)
check_cxx_source_runs("int main() {}" VOXPIX_HAVE_ASAN)
if(NOT VOXPIX_HAVE_ASAN)
  set(sanitizers "")
endif()

add_library(voxpix_emulator STATIC fibres.cpp runtime.cpp)
voxpix_set_flags(voxpix_emulator)
target_include_directories(voxpix_emulator BEFORE PUBLIC include ..)
target_link_libraries(voxpix_emulator PUBLIC voxpix_host PRIVATE Boost::context)
target_link_options(voxpix_emulator INTERFACE ${sanitizers})
# A fibre's last frames never return, and would leave their stack poisoned.
set_source_files_properties(fibres.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

# Unrolled and optimised as for a GPU, the kernels would take minutes to compile.
function(voxpix_emulate target)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  target_sources(${target} PRIVATE ${ARGN})
  voxpix_set_flags(${target})
  target_compile_options(${target} PRIVATE
    ${sanitizers} -O1 -g1 -fno-strict-aliasing -Wno-unknown-pragmas -Wno-maybe-uninitialized)
  target_compile_definitions(${target} PRIVATE VOXPIX_UNROLL=)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

set(variants ${PROJECT_SOURCE_DIR}/variants)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${variants}/cuda/*.cu ${variants}/cuda/*.cpp)
list(FILTER sources EXCLUDE REGEX stream_share)  # it asks the driver; runtime.cpp has its own
add_library(voxpix_emulated STATIC)
voxpix_emulate(voxpix_emulated ${sources})
target_link_libraries(voxpix_emulated PUBLIC voxpix_emulator)
# The constructors among the host's objects name the `cuda` engines.
target_link_libraries(voxpix_emulator INTERFACE voxpix_emulated)

add_executable(emulated_tests machine_test.cpp)
voxpix_set_flags(emulated_tests)
target_link_libraries(emulated_tests PRIVATE voxpix_conformance voxpix_emulated)
gtest_discover_tests(emulated_tests TEST_PREFIX Emulated. TEST_FILTER -*/cpu ${discovery}
  PROPERTIES TIMEOUT 300)

# Plants a fault in a copy of FILE, and requires the algorithm's conformance tests to notice. UNIT is
# the source that includes it.
function(voxpix_plant_fault suite file unit right wrong)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/planted/${suite})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${variants}/${file})
  file(READ ${variants}/${file} text)
  string(REPLACE "${right}" "${wrong}" planted "${text}")
  if(planted STREQUAL text)
    message(FATAL_ERROR "${file} no longer holds `${right}`; plant another fault")
  endif()
  file(CONFIGURE OUTPUT ${folder}/${file} CONTENT "${planted}" @ONLY)
  file(CONFIGURE OUTPUT ${folder}/unit.cpp CONTENT "#include \"${unit}\"\n")

  add_executable(planted_${suite})
  voxpix_emulate(planted_${suite} ${folder}/unit.cpp)
  target_include_directories(planted_${suite} BEFORE PRIVATE ${folder})
  target_link_libraries(planted_${suite} PRIVATE voxpix_conformance voxpix_emulated)
  set_target_properties(planted_${suite} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
  add_test(NAME Emulated.CatchesAnOffByOneIn${suite}
    COMMAND planted_${suite} --gtest_filter=*/${suite}.*/cuda --gtest_fail_fast)
  set_tests_properties(Emulated.CatchesAnOffByOneIn${suite} PROPERTIES
    PASS_REGULAR_EXPRESSION "FAILED TEST|ERROR: AddressSanitizer" TIMEOUT 300)
endfunction()

voxpix_plant_fault(Add cuda/add/kernel.cu cuda/add/kernel.cu "first < 6" "first < 5")
voxpix_plant_fault(Edge cuda/edge/strip_roll.cuh cuda/edge/strips.cu "y + 1 < height" "y + 1 <= height")
voxpix_plant_fault(Lcm cuda/lcm/tile.cuh cuda/lcm/kernels.cu "0), size - 1)" "0), size)")
voxpix_plant_fault(Ndt cuda/ndt/solve_kernel.cuh cuda/ndt/solver.cu
  "index < sample.size" "index + 1 < sample.size")
