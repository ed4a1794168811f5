#include "cpu/ndt/locate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/ndt/locate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops over the shared math, which the compiler vectorises for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace voxpix::ndt::detail::HWY_NAMESPACE {
namespace {

struct alignas(64) Coordinates {
  HWY_INLINE Float3 at(int index) const { return {x[index], y[index], z[index]}; }
  HWY_INLINE void set(int index, const Float3& point) {
    x[index] = point.x;
    y[index] = point.y;
    z[index] = point.z;
  }

  float x[Located::kCapacity];
  float y[Located::kCapacity];
  float z[Located::kCapacity];
  int is_kept[Located::kCapacity];
};

HWY_INLINE void load(PointView points, Coordinates& to) {
  const int count = points.size;
  for (int at = 0; at < count; ++at) to.set(at, load_point(points[at]));
  for (int at = 0; at < count; ++at) to.is_kept[at] = is_usable(to.at(at));
}

HWY_INLINE void find_cells(const Coordinates& points, int count, const Level level,
                           Located* HWY_RESTRICT located) {
  for (int at = 0; at < count; ++at) {
    const Float3 point = points.at(at);
    const Float3 cell = cell_of(point, level);
    const bool is_kept = points.is_kept[at] != 0;
    const bool has_cell = in_reach(cell) && is_kept;
    const Float3 index{has_cell ? cell.x : 0, has_cell ? cell.y : 0, has_cell ? cell.z : 0};
    const CellKey key = key_in_reach(index);
    located->keys[at] = has_cell ? key : is_kept ? kOutOfReach : kNoCell;
    located->steps[0][at] = steps_from_centre(has_cell ? point.x : 0, index.x, level);
    located->steps[1][at] = steps_from_centre(has_cell ? point.y : 0, index.y, level);
    located->steps[2][at] = steps_from_centre(has_cell ? point.z : 0, index.z, level);
  }
}

}  // namespace

void locate_in_sweep(const Sweep& sweep, std::size_t first, int count, Located& located) {
  Coordinates points;
  load(sweep.points.slice(first, count), points);
  if (sweep.phases != nullptr) {
    float phases[Located::kCapacity];
    for (int at = 0; at < count; ++at) phases[at] = sweep.phases[(first + at) * sweep.phase_stride];
    for (int at = 0; at < count; ++at) {
      points.set(at, sweep.deskew(points.at(at), phases[at]));
      points.is_kept[at] &= is_usable(points.at(at));
    }
  }
  find_cells(points, count, sweep.grid(), &located);
}

void locate_in_map(PointView view, const Placement& placement, const Levels& levels, int level,
                   Located& located) {
  const int count = view.size;
  Coordinates points;
  load(view, points);
  if (placement.moves) {
    for (int at = 0; at < count; ++at) points.set(at, placement.moved(points.at(at)));
  }
  for (int at = 0; at < count; ++at) points.is_kept[at] &= in_reach(points.at(at), levels);
  find_cells(points, count, levels.at[level], &located);
}

}  // namespace voxpix::ndt::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxpix::ndt::detail {

HWY_EXPORT(locate_in_sweep);
HWY_EXPORT(locate_in_map);

void locate(const Sweep& sweep, std::size_t first, int count, Located& located) {
  HWY_DYNAMIC_DISPATCH(locate_in_sweep)(sweep, first, count, located);
}

void locate(PointView points, const Placement& placement, const Levels& levels, int level,
            Located& located) {
  HWY_DYNAMIC_DISPATCH(locate_in_map)(points, placement, levels, level, located);
}

}  // namespace voxpix::ndt::detail
#endif
