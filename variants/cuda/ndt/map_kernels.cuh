#pragma once

#include <voxpix/point_view.hpp>

#include "cuda/ndt/cell_lanes.cuh"
#include "cuda/ndt/map.hpp"
#include "cuda/ptx.cuh"

// An insert is claim_cells, sum_moments and fit_changed. The host has made room for the worst case.
namespace voxpix::ndt::detail {
namespace {

struct Change {
  Levels levels;
  MapView map;
  Cell* cells;             // indexed like the voxels
  std::uint32_t* changed;  // slots
};

struct Insert : Change {
  PointView points;
  Placement placement;
};

/// This thread's point, at the level of blockIdx.y.
struct Binned {
  __device__ explicit Binned(const Insert& insert) {
    if (thread_index() >= insert.points.size) return;
    point = load_point(insert.points[thread_index()]);
    dropped = !insert.placement.place(point, insert.levels);
    cell = cell_of(point, insert.levels.at[blockIdx.y]);
    if (!dropped) key = key_of(cell);
  }

  Float3 point{};
  Float3 cell{};
  CellKey key = kNoCell;
  bool dropped = false;
};

__device__ std::uint32_t claim_slot(const MapView& map, int level, CellKey key) {
  for (std::uint32_t at = map.first_slot(level, key);; at = map.table.next_slot(at)) {
    const CellKey found = atomicCAS(&map.slots[at].key, kNoCell, key);
    if (found == kNoCell || found == key) return at;
  }
}

__device__ void fit(const Change& change, Slot& slot, unsigned index, const Cell& cell) {
  Voxel voxel{};
  const bool is_voxel = fit_voxel(cell, change.levels.at[cell.level], voxel);
  if (is_voxel) change.map.voxels[index] = voxel;
  if (is_voxel != (slot.voxel != kNoVoxel)) {
    atomicAdd(&change.map.counters->voxels[cell.level], is_voxel ? 1U : ~0U);
  }
  slot.cell = index;
  slot.voxel = is_voxel ? index : kNoVoxel;
}

/// After a pause, one more launch costs the host less than a first cudaMemsetAsync does.
__global__ void clear_slots(MapView map, std::size_t count, unsigned dropped) {
  if (thread_index() < count) map.slots[thread_index()] = {};
  if (thread_index() > 0) return;
  map.voxels[kNoVoxel] = {};
  *map.counters = {};
  map.counters->dropped = dropped;
}

/// The first thread to reach a cell lists it as changed and, if it is new, finds it a place.
__global__ void claim_cells(const __grid_constant__ Insert insert) {
  device::take_turn_in_chain();
  const Binned mine(insert);
  const CellLanes lanes(mine.key);
  MapCounters& counters = *insert.map.counters;
  const unsigned dropped = __popc(__ballot_sync(kAllLanes, mine.dropped));
  if (dropped > 0 && blockIdx.y == 0 && lane_index() == 0) atomicAdd(&counters.dropped, dropped);
  if (!lanes.leads) return;

  const std::uint32_t at = claim_slot(insert.map, blockIdx.y, mine.key);
  unsigned& cell = insert.map.slots[at].cell;
  const unsigned before = atomicOr(&cell, kChanged);
  if ((before & kChanged) != 0) return;
  insert.changed[atomicAdd(&counters.changed, 1)] = at;
  if (before != 0) return;
  const unsigned index = atomicAdd(&counters.all_cells, 1) + 1;
  atomicAdd(&counters.cells[blockIdx.y], 1);
  atomicOr(&cell, index);
  insert.cells[index] = {{}, mine.key, 0, blockIdx.y};
}

__global__ void sum_moments(const __grid_constant__ Insert insert) {
  device::take_turn_in_chain();
  const Binned mine(insert);
  const CellLanes lanes(mine.key);
  const MapView& map = insert.map;
  if (thread_index() == 0 && blockIdx.y == 0) {
    map.counters->to_fit = map.counters->changed;
    map.counters->changed = 0;
  }
  unsigned claimed = 0;
  if (lanes.leads) {
    std::uint32_t at = map.first_slot(blockIdx.y, mine.key);
    for (CellKey key; (key = map.slots[at].key) != mine.key && key != kNoCell;)
      at = map.table.next_slot(at);
    claimed = map.slots[at].cell;
  }
  Moments moments{};
  if (mine.key != kNoCell)
    moments = moments_of(mine.point, mine.cell, insert.levels.at[blockIdx.y]);
  lanes.add_up(moments.sums);
  // A leader's cell is unclaimed only if the caller has changed the points meanwhile.
  if ((claimed & kChanged) == 0) return;
  Cell& cell = insert.cells[claimed & ~kChanged];
  add_atomically(cell.moments.sums, moments.sums);
  atomicAdd(&cell.points, lanes.count());
}

/// `spare`, unless it is null, learns how many of the `inserted` points made no new cell.
__global__ void fit_changed(const __grid_constant__ Change change, std::uint64_t inserted,
                            CudaMap::Spare* spare) {
  device::wait_for_previous_kernel();
  const MapCounters& counters = *change.map.counters;
  for (std::size_t at = thread_index(); at < counters.to_fit; at += gridDim.x * blockDim.x) {
    Slot& slot = change.map.slots[change.changed[at]];
    const unsigned index = slot.cell & ~kChanged;
    change.cells[index].shrink_if_full();
    fit(change, slot, index, change.cells[index]);
  }
  if (thread_index() > 0 || spare == nullptr) return;
  unsigned fullest = 0;
  for (const unsigned cells : counters.cells) fullest = max(fullest, cells);
  spare->in_a_level = inserted - fullest;
  spare->in_all = inserted * change.levels.count - counters.all_cells;
}

/// Enters cells in cleared tables. If `from` is the map's own array, the ball must hold them all.
__global__ void link_cells(const __grid_constant__ Change change, const Cell* from, unsigned count,
                           Ball ball) {
  if (thread_index() >= count) return;
  const Cell cell = from[thread_index() + 1];
  if (!ball.touches(cell.key, change.levels.at[cell.level])) return;
  unsigned index = atomicAdd(&change.map.counters->all_cells, 1) + 1;
  atomicAdd(&change.map.counters->cells[cell.level], 1);
  if (from == change.cells) index = thread_index() + 1;
  change.cells[index] = cell;
  fit(change, change.map.slots[claim_slot(change.map, cell.level, cell.key)], index, cell);
}

}  // namespace
}  // namespace voxpix::ndt::detail
