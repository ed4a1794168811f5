#include <algorithm>
#include <vector>

#include "build_config.hpp"
#include "cuda/launch.hpp"
#include "engines.hpp"
#include "ndt/parameters.hpp"
#include "port/ndt_kernels.cuh"

namespace voxpix::ndt::detail {
namespace {

template <class T>
T* zeroed(port::Array& array, std::size_t count = 1) {
  array.resize(count * sizeof(T));
  VOXPIX_CUDA_CHECK(cudaMemset(array.data(), 0, count * sizeof(T)));
  return array.as<T>();
}

template <class T>
T downloaded(const port::Array& array) {
  T value;
  array.download(&value);
  return value;
}

PointView uploaded(PointView points, port::Array& array) {
  if (points.memory == Memory::device) return points;
  array.upload(points.data, points.extent_bytes());
  return {array.as<float>(), points.size, points.stride, Memory::device};
}

using Array = std::unique_ptr<port::Array>;

/// A thread for each of `count` things.
device::Launch threads(std::size_t count, int block) {
  return device::Launch(voxpix::detail::divide_up<std::size_t>(count, block), block, nullptr);
}

class PortMap final : public VoxelMap {
 public:
  struct LevelMap {
    Array voxels;
    Array means;
    std::unique_ptr<port::RadiusSearch> search;
    plain::Tallies tallies{};
  };

  PortMap(const port::Toolkit& toolkit, const Parameters& parameters, int block)
      : levels_(plan_levels(parameters)),
        block_(block),
        points_(toolkit.make_array()),
        cells_(toolkit.make_array()),
        tallies_(toolkit.make_array()) {
    for (int level = 0; level < levels_.count; ++level) {
      maps_.push_back({toolkit.make_array(), toolkit.make_array(), toolkit.make_radius_search()});
    }
  }

  const Levels& levels() const { return levels_; }
  const LevelMap& operator[](int level) const { return maps_[level]; }

  void build(PointView target) override {
    target = uploaded(target, *points_);
    const int cell_bits = slot_bits_for(target.size);
    const std::size_t cell_count = std::size_t{1} << cell_bits;
    const std::size_t max_voxels = 1 + target.size / levels_.at[0].min_points;
    for (int level = 0; level < levels_.count; ++level) {
      LevelMap& map = maps_[level];
      map.voxels->resize(max_voxels * sizeof(Voxel));
      map.means->resize(max_voxels * sizeof(float4));
      auto* cells = zeroed<plain::Cell>(*cells_, cell_count);
      auto* tallies = zeroed<plain::Tallies>(*tallies_);
      threads(target.size, block_)
          .run("ndt add_to_cells", plain::add_to_cells, target, levels_, level, cells, cell_bits,
               tallies);
      threads(cell_count, block_)
          .run("ndt fit_cells", plain::fit_cells, cells, cell_count, levels_.at[level],
               map.voxels->as<Voxel>(), map.means->as<float4>(), tallies);
      map.tallies = downloaded<plain::Tallies>(*tallies_);
      if (map.tallies.voxels == 0) continue;
      map.search->build(map.means->as<float>(), map.tallies.voxels, levels_.at[level].size);
    }
  }

 private:
  Levels levels_;
  int block_;
  Array points_;
  Array cells_;
  Array tallies_;
  std::vector<LevelMap> maps_;
};

/// It is also the optimiser's Reduction.
class PortSolver final : public Solver {
 public:
  PortSolver(const port::Toolkit& toolkit, int block)
      : block_(block),
        points_(toolkit.make_array()),
        totals_(toolkit.make_array()),
        checked_(toolkit.make_array()),
        planes_(toolkit.make_array()),
        device_centre_(toolkit.make_array()) {
    for (Array& moved : moved_) moved = toolkit.make_array();
  }

  Counts solve(const VoxelMap& map, const Job& job) override {
    map_ = &static_cast<const PortMap&>(map);
    source_ = uploaded(job.source.points, *points_);
    threads(kWarpSize, kWarpSize)
        .run("ndt find_rotation_centre", plain::find_rotation_centre, source_,
             zeroed<RotationCentre>(*device_centre_));
    centre_ = downloaded<RotationCentre>(*device_centre_);
    for (std::size_t guess = 0; guess < job.count; ++guess) {
      const Motion start = to_motion(job.guesses[guess]);
      const auto end = optimise(*this, map_->levels(), job.schedule, centre_, start);
      job.solutions[guess] = to_solution(end, centre_);
      if (job.checks) job.solutions[guess].planes = sum_planes(job.schedule.last_level, end.motion);
    }
    const plain::Tallies& tallies = (*map_)[job.schedule.last_level].tallies;
    return {source_.size, source_dropped_, tallies.dropped, tallies.voxels};
  }

  Linearisation<float> evaluate(int level, bool coarse, const Motion& motion) {
    const Sample sample(source_.size, coarse);
    const PortMap::LevelMap& map = (*map_)[level];
    port::Array& moved = *moved_[level];
    const port::RadiusSearch::Results found = search(level, sample, motion, moved);
    threads(sample.size, block_)
        .run("ndt score_points", plain::score_points, moved.as<float4>(), sample.size,
             motion.position, map.voxels->as<Voxel>(), found, zeroed<plain::Totals>(*totals_));
    const auto totals = downloaded<plain::Totals>(*totals_);
    source_dropped_ = totals[kDroppedLow];
    Linearisation<float> sums;
    std::copy_n(totals.values, kSumCount, sums.values);
    return sums;
  }

  static Step solve_step(const Model& model) { return model.solve_step(); }

 private:
  port::RadiusSearch::Results search(int level, const Sample& sample, const Motion& motion,
                                     port::Array& moved) {
    const PortMap::LevelMap& map = (*map_)[level];
    moved.resize(sample.size * sizeof(float4));
    threads(sample.size, block_)
        .run("ndt move_points", plain::move_points, source_, sample, centre_.point, motion,
             moved.as<float4>());
    if (map.tallies.voxels == 0) return {};
    return map.search->search(moved.as<float>(), sample.size);
  }

  Planes sum_planes(int level, const Motion& motion) {
    const Sample sample = plane_sample(source_.size);
    const port::RadiusSearch::Results found = search(level, sample, motion, *checked_);
    if (found.counts == nullptr) return {};
    threads(sample.size, block_)
        .run("ndt check_points", plain::check_points, checked_->as<float4>(), sample.size,
             motion.position, map_->levels().at[level], (*map_)[level].voxels->as<Voxel>(), found,
             zeroed<PlaneSums<double>>(*planes_));
    const auto totals = downloaded<PlaneSums<double>>(*planes_);
    PlaneSums<float> sums;
    std::copy_n(totals.fit.values, kSumCount, sums.fit.values);
    std::copy_n(totals.facing.values, kSumCount, sums.facing.values);
    return to_planes(sums);
  }

  int block_;
  Array points_;
  Array totals_;
  Array checked_;
  Array planes_;
  Array device_centre_;
  Array
      moved_[kMaxLevels];  // each level's own, as its size is the sample's and resizing reallocates
  const PortMap* map_ = nullptr;
  PointView source_;
  RotationCentre centre_{};
  std::size_t source_dropped_ = 0;
};

Engine make_port(const port::Toolkit& toolkit, Parameters parameters, const Execution& execution) {
  parameters.neighbours = Neighbours::radius;
  const int block = execution.block > 0 ? execution.block : 256;
  return {parameters, execution, std::make_shared<PortMap>(toolkit, parameters, block),
          std::make_shared<PortSolver>(toolkit, block)};
}

}  // namespace

Engine make_thrust(const Parameters& parameters, const Execution& execution) {
  return make_port(port::kThrust, parameters, execution);
}

#if VOXPIX_HAVE_PCL_GPU
Engine make_pcl_gpu(const Parameters& parameters, const Execution& execution) {
  return make_port(port::kPclGpu, parameters, execution);
}
#endif

}  // namespace voxpix::ndt::detail
