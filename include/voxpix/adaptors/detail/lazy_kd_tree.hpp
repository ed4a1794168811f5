#pragma once

#include <mutex>
#include <vector>

#include <pcl/search/kdtree.h>

namespace voxpix::detail {

/// Builds itself at its first search. pcl::Registration wants a tree of the target, which takes
/// longer than a whole alignment, though only its fitness score reads it.
template <class Point>
class LazyKdTree : public pcl::search::KdTree<Point> {
  using Base = pcl::search::KdTree<Point>;

 public:
  /// Like setInputCloud, but the cloud must stay as it is until the first search.
  void defer(const typename Base::PointCloudConstPtr& cloud) {
    this->input_ = waiting_ = cloud;
    this->indices_.reset();
  }

  bool is_built() const { return !waiting_; }

  using Base::nearestKSearch;
  using Base::radiusSearch;

  int nearestKSearch(const Point& point, int count, pcl::Indices& indices,
                     std::vector<float>& squared_distances) const override {
    build();
    return Base::nearestKSearch(point, count, indices, squared_distances);
  }

  int radiusSearch(const Point& point, double radius, pcl::Indices& indices,
                   std::vector<float>& squared_distances, unsigned most = 0) const override {
    build();
    return Base::radiusSearch(point, radius, indices, squared_distances, most);
  }

 private:
  void build() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (waiting_ && waiting_ == this->input_)
      const_cast<LazyKdTree*>(this)->setInputCloud(waiting_);
    waiting_.reset();
  }

  mutable std::mutex mutex_;
  mutable typename Base::PointCloudConstPtr waiting_;
};

}  // namespace voxpix::detail
