#include <pcl/gpu/containers/device_array.h>
#include <pcl/gpu/octree/octree.hpp>

#include "port/toolkit.hpp"

// PCL ends the process on a CUDA error, which is one reason why a sweep measures in workers.
namespace voxpix::port {
namespace {

class PclArray final : public Array {
 public:
  void resize(std::size_t bytes) override { array_.create(bytes); }
  void upload(const void* host, std::size_t bytes) override {
    array_.upload(static_cast<const char*>(host), bytes);
  }
  void download(void* host) const override { array_.download(static_cast<char*>(host)); }
  void* data() override { return array_.ptr(); }

 private:
  pcl::gpu::DeviceArray<char> array_;
};

class PclArray2D final : public Array2D {
 public:
  void resize(int rows, std::size_t row_bytes) override {
    array_.create(rows, static_cast<int>(row_bytes));
  }
  void upload(const void* host, std::size_t host_pitch, int rows, std::size_t row_bytes) override {
    array_.upload(host, host_pitch, rows, static_cast<int>(row_bytes));
  }
  void download(void* host, std::size_t host_pitch) const override {
    array_.download(host, host_pitch);
  }
  void* data() override { return array_.ptr(); }
  std::size_t pitch() const override { return array_.step(); }

 private:
  pcl::gpu::DeviceArray2D<char> array_;
};

class OctreeSearch final : public RadiusSearch {
 public:
  void build(const float* points, int count, float radius) override {
    cloud_ = borrow(points, count);
    radius_ = radius;
    octree_.setCloud(cloud_);
    octree_.build();
  }

  Results search(const float* queries, int count) override {
    octree_.radiusSearch(borrow(queries, count), radius_, kMaxResults, found_);
    return {found_.data.ptr(), found_.sizes.ptr()};
  }

 private:
  static pcl::gpu::Octree::PointCloud borrow(const float* points, int count) {
    return {reinterpret_cast<pcl::PointXYZ*>(const_cast<float*>(points)),
            static_cast<std::size_t>(count)};
  }

  pcl::gpu::Octree::PointCloud cloud_;
  pcl::gpu::Octree octree_;
  pcl::gpu::NeighborIndices found_;
  float radius_ = 0;
};

}  // namespace

const Toolkit kPclGpu = Toolkit::of<PclArray, PclArray2D, OctreeSearch>();

}  // namespace voxpix::port
