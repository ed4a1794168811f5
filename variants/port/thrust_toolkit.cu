#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include "cuda/check.hpp"
#include "ndt/grid.hpp"
#include "port/toolkit.hpp"

namespace voxpix::port {
namespace {

using ndt::detail::CellKey;
using ndt::detail::Float3;

class ThrustArray final : public Array {
 public:
  void resize(std::size_t bytes) override { bytes_.resize(bytes); }

  void upload(const void* host, std::size_t bytes) override {
    resize(bytes);
    thrust::copy_n(static_cast<const char*>(host), bytes, bytes_.begin());
  }

  void download(void* host) const override {
    thrust::copy(bytes_.begin(), bytes_.end(), static_cast<char*>(host));
  }

  void* data() override { return bytes_.data().get(); }

 private:
  thrust::device_vector<char> bytes_;
};

/// Thrust has no pitched container, so rows are padded within a vector.
class ThrustArray2D final : public Array2D {
 public:
  void resize(int rows, std::size_t row_bytes) override {
    rows_ = rows;
    row_bytes_ = row_bytes;
    bytes_.resize(rows * pitch());
  }

  void upload(const void* host, std::size_t host_pitch, int rows, std::size_t row_bytes) override {
    resize(rows, row_bytes);
    VOXPIX_CUDA_CHECK(
        cudaMemcpy2D(data(), pitch(), host, host_pitch, row_bytes_, rows_, cudaMemcpyHostToDevice));
  }

  void download(void* host, std::size_t host_pitch) const override {
    VOXPIX_CUDA_CHECK(cudaMemcpy2D(host, host_pitch, bytes_.data().get(), pitch(), row_bytes_,
                                   rows_, cudaMemcpyDeviceToHost));
  }

  void* data() override { return bytes_.data().get(); }
  std::size_t pitch() const override { return detail::round_up<std::size_t>(row_bytes_, 128); }

 private:
  thrust::device_vector<char> bytes_;
  int rows_ = 0;
  std::size_t row_bytes_ = 0;
};

struct KeyOfPoint {
  __device__ CellKey operator()(const float4& point) const {
    return ndt::detail::key_of(ndt::detail::cell_of({point.x, point.y, point.z}, grid));
  }

  ndt::detail::Level grid;
};

/// Keys run along x, so the 27 cells about a query are nine runs of the sorted points.
struct SearchAround {
  __device__ void operator()(int query) const {
    const float4 centre = queries[query];
    const CellKey own = key_of_point(centre);
    const float radius = key_of_point.grid.size;
    int found = 0;
    for (int run = 0; run < 9 && own != ndt::detail::kNoCell; ++run) {
      const CellKey first = own + ndt::detail::key_offset(-1, run % 3 - 1, run / 3 - 1);
      int at = thrust::lower_bound(thrust::seq, keys, keys + count, first) - keys;
      for (; at < count && keys[at] <= first + 2 && found < RadiusSearch::kMaxResults; ++at) {
        const float4 point = points[order[at]];
        const Float3 offset{point.x - centre.x, point.y - centre.y, point.z - centre.z};
        if (dot(offset, offset) < radius * radius) {
          indices[std::size_t{1} * query * RadiusSearch::kMaxResults + found++] = order[at];
        }
      }
    }
    counts[query] = found;
  }

  KeyOfPoint key_of_point;
  const float4* points;
  const CellKey* keys;
  const int* order;
  int count;
  const float4* queries;
  int* indices;
  int* counts;
};

class SortedGridSearch final : public RadiusSearch {
 public:
  void build(const float* points, int count, float radius) override {
    points_ = reinterpret_cast<const float4*>(points);
    key_of_point_ = {{radius, 1 / radius, 0, 0, 0}};
    keys_.resize(count);
    order_.resize(count);
    thrust::transform(thrust::device, points_, points_ + count, keys_.begin(), key_of_point_);
    thrust::sequence(order_.begin(), order_.end());
    thrust::sort_by_key(keys_.begin(), keys_.end(), order_.begin());
  }

  Results search(const float* queries, int count) override {
    indices_.resize(std::size_t{1} * count * kMaxResults);
    counts_.resize(count);
    thrust::for_each_n(
        thrust::device, thrust::counting_iterator<int>(0), count,
        SearchAround{key_of_point_, points_, keys_.data().get(), order_.data().get(),
                     static_cast<int>(keys_.size()), reinterpret_cast<const float4*>(queries),
                     indices_.data().get(), counts_.data().get()});
    return {indices_.data().get(), counts_.data().get()};
  }

 private:
  const float4* points_ = nullptr;
  KeyOfPoint key_of_point_{};
  thrust::device_vector<CellKey> keys_;
  thrust::device_vector<int> order_;
  thrust::device_vector<int> indices_;
  thrust::device_vector<int> counts_;
};

}  // namespace

const Toolkit kThrust = Toolkit::of<ThrustArray, ThrustArray2D, SortedGridSearch>();

}  // namespace voxpix::port
