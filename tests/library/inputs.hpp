#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <voxpix/add.hpp>
#include <voxpix/edge.hpp>
#include <voxpix/lcm.hpp>
#include <voxpix/ndt.hpp>

#include "device/buffer.hpp"

namespace voxpix::test {

using Points = std::vector<std::array<float, 4>>;

/// Rolling ground between two walls, 8 m a side, as a sensor at `pose` sees it.
inline Points yard(std::size_t count, unsigned seed, const Pose& pose = Pose::Identity()) {
  std::mt19937 random(seed);
  Points points(count);
  for (std::size_t index = 0; index < count; ++index) {
    const double a = 0x1p-29 * random(), b = 0x1p-29 * random(), noise = 0x1p-37 * random();
    const Eigen::Vector3d surfaces[] = {{a, b, 0.4 + 0.3 * std::sin(a) * std::cos(b) + noise},
                                        {a, 0.5 + noise, b / 3},
                                        {0.5 + noise, b, a / 3}};
    const Eigen::Vector3f seen = (pose.inverse() * surfaces[index % 3]).cast<float>();
    points[index] = {seen.x(), seen.y(), seen.z(), 1};
  }
  return points;
}

inline Pose small_motion() {
  return Pose(Eigen::Translation3d(0.2, -0.1, 0.05) *
              Eigen::AngleAxisd(0.03, Eigen::Vector3d::UnitZ()));
}

inline ndt::Parameters yard_parameters(ndt::Neighbours neighbours = ndt::Neighbours::faces) {
  return {{2, 1}, neighbours};
}

template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t levels, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = random() % levels;
  return values;
}

/// A copy of some values in one kind of memory, with nothing to spare at either end.
template <class T>
class Placed {
 public:
  Placed(const std::vector<T>& values, Memory memory) : host_(values), memory_(memory) {
    if (memory == Memory::host) return;
    device_ = device::Buffer<T>(values.size());
    device::copy(data(), values.data(), device_.bytes(), nullptr);
    device::synchronize(nullptr);
  }

  T* data() { return memory_ == Memory::host ? host_.data() : device_.data(); }

  const std::vector<T>& read(Stream stream = nullptr) {
    if (memory_ == Memory::device) {
      device::copy(host_.data(), data(), device_.bytes(), stream);
      device::synchronize(stream);
    }
    return host_;
  }

 private:
  std::vector<T> host_;
  Memory memory_;
  device::Buffer<T> device_;
};

/// Runs on `cpu`, and on `cuda` where there is a GPU or the emulator.
class OnEachBackend : public testing::TestWithParam<Backend> {
 public:
  void SetUp() override {
    if (GetParam() == Backend::cuda && !device::available()) {
      GTEST_SKIP() << device::unavailable_reason();
    }
  }

  static std::vector<Memory> memories() {
    if (GetParam() == Backend::cpu) return {Memory::host};
    return {Memory::host, Memory::device};
  }

  static Execution execution(int block = 0) { return {GetParam(), 3, block}; }
};

inline std::string name_of(const testing::TestParamInfo<Backend>& row) {
  return row.param == Backend::cpu ? "cpu" : "cuda";
}

// NOLINTBEGIN(bugprone-macro-parentheses): a class's name takes none
#define ON_CPU_AND_CUDA(Suite)           \
  class Suite : public OnEachBackend {}; \
  INSTANTIATE_TEST_SUITE_P(Library, Suite, testing::Values(Backend::cpu, Backend::cuda), name_of)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace voxpix::test
