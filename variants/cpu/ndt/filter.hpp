#pragma once

#include <vector>

#include "cpu/ndt/cell_table.hpp"
#include "ndt/engine.hpp"

namespace voxpix::ndt::detail {

class CpuFilter final : public Filter {
 public:
  explicit CpuFilter(int threads) : threads_(threads) {}

  Cloud thin(const Sweep& sweep) override;
  PointView result(Memory /*memory*/) override { return view_points(centroids_); }
  void copy_result(MutablePointView to) override;
  void reserve(std::size_t points, std::size_t stride) override;

 private:
  static constexpr int kMaxParts = 8;  // past which merging them takes longer than it saves

  int threads_;
  std::vector<CellTable<Cube>> parts_;
  std::vector<Float3> centroids_;
};

}  // namespace voxpix::ndt::detail
