#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "measure/worker/worker.hpp"
#include "runner/machine/gpu.hpp"

namespace voxpix::harness {

/// A different process for each repeat and each plug-in. They stay alive, asleep, from one input to
/// the next, because a CUDA context takes up to a second to create.
class WorkerPool {
 public:
  Worker& get(const std::shared_ptr<const PluginFile>& plugin, int repeat) {
    const int last_slot = is_exclusive_ || (plugin && !has_room_for_plugins_) ? 0 : 2;
    const std::pair key(plugin.get(), std::min(repeat, last_slot));
    Slot& slot = slots_.try_emplace(key, Slot{Worker(plugin), repeat}).first->second;
    // The process of one input's last repeat can take the next input's first.
    if (std::exchange(slot.repeat, repeat) != repeat && repeat > 0) slot.worker.stop();
    make_room(&slot.worker);
    return slot.worker;
  }

  /// Before another process uses a GPU that takes only one at a time.
  void make_room(const Worker* kept = nullptr) {
    for (auto& [key, slot] : slots_) {
      if (is_exclusive_ && &slot.worker != kept) slot.worker.stop();
    }
  }

 private:
  struct Slot {
    Worker worker;
    int repeat;
  };

  std::map<std::pair<const PluginFile*, int>, Slot> slots_;
  bool is_exclusive_ = device::available() && gpu::facts().exclusive;
  // Some of Python's array libraries take seconds to import, but hold a gigabyte of the GPU.
  bool has_room_for_plugins_ = device::available() && gpu::facts().memory_bytes >= 32e9;
};

}  // namespace voxpix::harness
