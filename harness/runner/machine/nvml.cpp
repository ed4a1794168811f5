#include <dlfcn.h>
#include <unistd.h>

#include <array>

#include "runner/machine/gpu.hpp"

// NVML is loaded at run time: a toolkit may lack its header, and a machine its library.
namespace voxpix::harness::gpu {
namespace {

template <class... Arguments>
bool succeeds(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

/// Found by its bus id, because CUDA and NVML number the cards differently.
void* card() {
  static void* const handle = [] {
    void* found = nullptr;
    if (succeeds("nvmlInit_v2")) {
      succeeds("nvmlDeviceGetHandleByPciBusId_v2", facts().bus_id.c_str(), &found);
    }
    return found;
  }();
  return handle;
}

std::optional<unsigned> read_clock(const char* function, Clock clock) {
  unsigned value = 0;
  if (card() == nullptr || !succeeds(function, card(), static_cast<int>(clock), &value)) return {};
  return value;
}

}  // namespace

std::size_t own_bytes() {
  struct ProcessInfo {  // nvmlProcessInfo_v2_t
    unsigned id;
    unsigned long long bytes;
    unsigned gpu_instance;
    unsigned compute_instance;
  };
  std::array<ProcessInfo, 256> processes{};
  auto count = static_cast<unsigned>(processes.size());
  if (card() != nullptr &&
      succeeds("nvmlDeviceGetComputeRunningProcesses_v3", card(), &count, processes.data())) {
    for (const ProcessInfo& process : processes) {
      const bool is_known = process.bytes != ~0ULL;
      if (static_cast<pid_t>(process.id) == getpid() && is_known) return process.bytes;
    }
  }
  return device::bytes_in_use();
}

std::optional<std::string> driver_version() {
  std::array<char, 80> text{};
  if (card() == nullptr ||
      !succeeds("nvmlSystemGetDriverVersion", text.data(), static_cast<unsigned>(text.size()))) {
    return {};
  }
  return text.data();
}

std::optional<unsigned> megahertz(Clock clock) {
  return read_clock("nvmlDeviceGetClockInfo", clock);
}

std::optional<unsigned> max_megahertz(Clock clock) {
  return read_clock("nvmlDeviceGetMaxClockInfo", clock);
}

std::optional<unsigned> busy_percent() {
  std::array<unsigned, 2> kernels_and_memory{};
  if (card() == nullptr ||
      !succeeds("nvmlDeviceGetUtilizationRates", card(), kernels_and_memory.data())) {
    return {};
  }
  return kernels_and_memory[0];
}

std::optional<double> joules() {
  unsigned long long millijoules = 0;
  if (card() == nullptr || !succeeds("nvmlDeviceGetTotalEnergyConsumption", card(), &millijoules)) {
    return {};
  }
  return millijoules / 1e3;
}

}  // namespace voxpix::harness::gpu
