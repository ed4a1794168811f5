#pragma once

#include <cstddef>
#include <type_traits>

#include <voxpix/detail/point_layout.hpp>
#include <voxpix/error.hpp>
#include <voxpix/execution.hpp>

namespace voxpix {

/// Points that someone else owns. Each starts with three floats: x, y and z.
template <class Float>
struct BasicPointView {
  Float* data = nullptr;
  std::size_t size = 0;
  std::size_t stride = 3 * sizeof(float);  ///< Bytes between points: a multiple of 4, at least 12
  Memory memory = Memory::host;

  constexpr Float* operator[](std::size_t index) const {
    return data + index * (stride / sizeof(float));
  }

  /// Throws InvalidArgument if it reaches past the last point.
  constexpr BasicPointView slice(std::size_t first, std::size_t count) const {
    detail::require(first <= size && count <= size - first, "the slice reaches past the points");
    return {(*this)[first], count, stride, memory};
  }

  /// From the first x to the last z. What follows that z may not be ours to touch.
  constexpr std::size_t extent_bytes() const {
    return size == 0 ? 0 : (size - 1) * stride + 3 * sizeof(float);
  }

  template <class Const, std::enable_if_t<std::is_same_v<Const, const Float>, int> = 0>
  constexpr operator BasicPointView<Const>() const {
    return {data, size, stride, memory};
  }
};

using PointView = BasicPointView<const float>;
using MutablePointView = BasicPointView<float>;

/// Views a contiguous container of points, such as a pcl::PointCloud. A point has the adjacent
/// floats `x`, `y` and `z` anywhere in it, or has no such names and starts with three floats.
template <class Container>
auto view_points(Container& points) {
  using Point = std::remove_pointer_t<decltype(points.data())>;
  using Float = std::conditional_t<std::is_const_v<Point>, const float, float>;
  constexpr std::size_t kOffset = detail::xyz_offset<Point>();
  static_assert(kOffset != detail::kNoXyz && kOffset % sizeof(float) == 0,
                "a point needs x, y and z as three adjacent floats. LocalFrame::to_floats converts "
                "doubles, and PointView{&points[0].first_float, count, stride} names other fields");
  auto* first = reinterpret_cast<Float*>(points.data());
  return BasicPointView<Float>{first == nullptr ? first : first + kOffset / sizeof(float),
                               points.size(), sizeof(Point), Memory::host};
}

}  // namespace voxpix
