#include "measure/machine/cpu.hpp"

#include <omp.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <vector>

#include "cpu/threads.hpp"

namespace voxpix::harness::cpu {
namespace {

/// The value in a file's first line of the form `key: value` or `key="value"`.
std::string field(const std::filesystem::path& file, const std::string& key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.rfind(key, 0) != 0) continue;
    line.erase(0, line.find_first_not_of(" \t:=\"", key.size()));
    return line.substr(0, line.find('"'));
  }
  return "";
}

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

int running_threads() {
  int running = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    running += field(task.path() / "status", "State")[0] == 'R' ? 1 : 0;
  }
  return running;
}

}  // namespace

int threads() { return detail::thread_count({}); }

std::string model() {
  const std::string name = field("/proc/cpuinfo", "model name");
  return name.empty() ? system_names().machine : name;  // Arm's kernels give none
}

std::string operating_system() { return field("/etc/os-release", "PRETTY_NAME"); }
std::string kernel() { return system_names().release; }
std::string host_name() { return system_names().nodename; }
std::size_t memory_bytes() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }
std::size_t resident_bytes() { return 1024 * std::stoull(field("/proc/self/status", "VmRSS")); }
double busy_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void evict_l2(int threads) {
  // Several times the cache, because it does not always drop its oldest line.
  static const std::vector<char> filler(4 * std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 2L << 20), 1);
  constexpr std::size_t kLineBytes = 64;
  const volatile char* bytes = filler.data();
  const auto read_all = [&] {
    for (std::size_t at = 0; at < filler.size(); at += kLineBytes) static_cast<void>(bytes[at] + 0);
  };
  detail::parallel_parts(threads, threads, [&](int /*part*/) { read_all(); });
}

void wait_until_quiet() {
  omp_pause_resource_all(omp_pause_soft);
  constexpr int kMaxMilliseconds = 200;
  for (int waited = 0; waited < kMaxMilliseconds && running_threads() > 1; ++waited) usleep(1000);
}

}  // namespace voxpix::harness::cpu
