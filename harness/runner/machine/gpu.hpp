#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "device/runtime.hpp"
#include "runner/variation.hpp"

// What the harness needs of CUDA beyond device/runtime.hpp. Call these only where
// `device::available()`.
namespace voxpix::harness::gpu {

struct Facts {
  std::string name;
  std::string uuid;
  std::string bus_id;
  std::string compute_capability;
  std::string cuda_driver;
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  std::size_t l2_bytes = 0;
  bool exclusive = false;  // only one process at a time may use it
};

/// Creates no context.
const Facts& facts();

/// Makes a GPU the calling thread's. Throws Unavailable if it cannot be used.
void select(int ordinal);

/// On the whole card, so other processes change it.
std::size_t free_bytes();

/// What this process holds on the card, as NVML counts it. Where NVML does not list the process, as
/// in many containers, it is what voxpix's own allocator holds.
std::size_t own_bytes();

/// Unlike the library's own, it is ordered with the default stream, where many plug-ins work.
Stream create_blocking_stream();
/// Waits for every stream.
void wait_until_idle();

/// Throws Unavailable for more than the card has free, whose paging can hang the GPU.
void* allocate_managed(std::size_t bytes);
void free_managed(void* memory);

void rewrite(const Rewriter& rewriter, std::size_t rows, Stream stream);
/// Adds what digest_on_host would give to `digest`, which is on the device too.
void add_digest(const void* data, std::size_t bytes, std::uint64_t key, std::uint64_t* digest,
                Stream stream);
/// Between two-dimensional arrays: 255 where `from` is not zero, and 0 elsewhere.
void store_mask(const voxpix_array& to, const voxpix_array& from, Stream stream);

/// The milliseconds between two events around what `enqueue` puts on the stream.
double time_on_stream(Stream stream, const std::function<void()>& enqueue);

/// Fills L2 with other, clean lines, so that no write-back falls into the next kernel's time. Lines
/// that a variant has asked to persist go too.
void evict_l2(Stream stream);

void launch_empty_kernel(Stream stream);
/// Returns the number of floating-point operations that it launched.
double launch_arithmetic(Stream stream);

/// Ends this process's context, which is when compute-sanitizer looks for leaks.
void end_context();

/// For a process whose children do the work. Probing the GPU creates a context, which would take
/// their memory, or the whole card in exclusive mode.
inline void leave_to_children() {
  if (device::available()) end_context();
}

// From NVML, which comes with the driver. Each gives nothing where NVML does not answer.
enum class Clock { sm = 1, memory = 2 };
std::optional<std::string> driver_version();
std::optional<unsigned> megahertz(Clock clock);
std::optional<unsigned> max_megahertz(Clock clock);
/// The share of NVML's last period, at most a second, in which a kernel ran.
std::optional<unsigned> busy_percent();
/// The whole card's energy since its driver was loaded.
std::optional<double> joules();

}  // namespace voxpix::harness::gpu
