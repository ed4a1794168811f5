#include "cuda/ndt/map.hpp"

#include <algorithm>
#include <array>

#include "cuda/launch.hpp"
#include "cuda/ndt/map_kernels.cuh"
#include "ndt/parameters.hpp"

namespace voxpix::ndt::detail {
namespace {

using voxpix::detail::divide_up;
using voxpix::detail::with_headroom;

constexpr unsigned kPointBlock = 256;
constexpr unsigned kVoxelBlock = 64;
constexpr std::size_t kMaxFittingThreads = 1 << 15;
constexpr std::size_t kMaxCells = std::size_t{1} << 28;  // so that a slot's index has 32 bits

device::Launch threads(const device::Queue& queue, std::size_t count, unsigned block,
                       unsigned rows = 1) {
  return {dim3(divide_up<std::size_t>(count, block), rows), block, queue.stream()};
}

}  // namespace

CudaMap::CudaMap(std::shared_ptr<device::Queue> queue, const Parameters& parameters)
    : queue_(std::move(queue)), levels_(plan_levels(parameters)) {
  const auto call = queue_->begin_call();
  counters_ = device::Buffer<MapCounters>(1);
  reported_ = device::PinnedBuffer<Spare>(1);
  new (reported_.data()) Spare{};
  last_change_.emplace();
}

CudaMap::Room CudaMap::occupied_at_most() const {
  const Spare& spare = *reported_.data();
  return {
      inserted_ - std::max<std::uint64_t>(spare.in_a_level + 0, known_spare_.in_a_level),
      inserted_ * levels_.count - std::max<std::uint64_t>(spare.in_all + 0, known_spare_.in_all)};
}

/// No report that is still on its way may claim more spare cells than this leaves.
void CudaMap::set_occupied(const Room& cells) {
  const std::uint64_t before = inserted_;
  inserted_ += cells.in_a_level;
  known_spare_ = {before, inserted_ * levels_.count - cells.in_all};
}

bool CudaMap::has_room_for(std::size_t points) const {
  const Room cells = occupied_at_most();
  return slot_bits_for(cells.in_a_level + points) <= view_.table.bits &&
         cells.in_all + worst_case(points).in_all < std::min(cells_.size(), voxels_.size());
}

MapCounters CudaMap::read_counters() const {
  MapCounters counters{};
  if (view_.slots == nullptr) return counters;
  device::copy(&counters, counters_.data(), sizeof counters, queue_->stream());
  device::synchronize(queue_->stream());
  return counters;
}

/// The map's contents are lost.
void CudaMap::allocate(const Room& needed, const Room& roomy) {
  view_ = {};
  const auto slots = [&](const Room& room) {
    return static_cast<std::size_t>(levels_.count) << slot_bits_for(room.in_a_level);
  };
  slots_.reserve(slots(needed), slots(roomy));
  cells_.reserve(needed.in_all + 1, roomy.in_all + 1);
  voxels_.reserve(needed.in_all + 1, roomy.in_all + 1);
  view_ = {slots_.data(), voxels_.data(), counters_.data(),
           TableLayout(slot_bits_for(needed.in_a_level))};
}

void CudaMap::clear(unsigned dropped) {
  const std::size_t slots = static_cast<std::size_t>(levels_.count) << view_.table.bits;
  threads(*queue_, slots, kPointBlock).run("ndt clear_slots", clear_slots, view_, slots, dropped);
}

void CudaMap::link(const Cell* from, unsigned count, const Ball& ball) {
  if (count == 0) return;
  threads(*queue_, count, kVoxelBlock)
      .run("ndt link_cells", link_cells, Change{levels_, view_, cells_.data(), nullptr}, from,
           count, ball);
}

/// It counts the cells first, since the bound is often far too high.
void CudaMap::grow_for(std::size_t points) {
  queue_->refuse_capture("a cloud of over 131,072 points");
  const MapCounters counters = read_counters();
  const Room cells{*std::max_element(counters.cells, counters.cells + kMaxLevels),
                   counters.all_cells};
  set_occupied(cells);
  if (has_room_for(points)) return;

  const Room batch = worst_case(std::min(with_headroom(points), kBatch));
  const Room needed{cells.in_a_level + points, cells.in_all + worst_case(points).in_all};
  const Room roomy{with_headroom(cells.in_a_level) + batch.in_a_level,
                   with_headroom(cells.in_all) + batch.in_all};
  // New memory first, so that a full GPU costs only this call.
  device::Scratch<Slot> slots(*queue_);
  device::Scratch<Voxel> voxels(*queue_);
  const int slot_bits = std::max(view_.table.bits, slot_bits_for(roomy.in_a_level));
  const std::size_t slot_count = static_cast<std::size_t>(levels_.count) << slot_bits;
  const bool cells_move = needed.in_all >= std::min(cells_.size(), voxels_.size());
  if (needed.in_a_level > kMaxCells)
    throw InvalidArgument("a map has at most 2^28 cells of one size");
  if (slot_count > slots_.size()) slots.reserve(slot_count, slot_count);
  if (cells_move) {
    old_cells_.reserve(roomy.in_all + 1, roomy.in_all + 1);
    voxels.reserve(roomy.in_all + 1, roomy.in_all + 1);
    cells_.swap(old_cells_);
    voxels_.swap(voxels);
  }
  if (slots.size() > 0) slots_.swap(slots);
  view_ = {slots_.data(), voxels_.data(), counters_.data(), TableLayout(slot_bits)};
  clear(counters.dropped);
  link(cells_move ? old_cells_.data() : cells_.data(), counters.all_cells, {});
  slots.release();
  voxels.release();
  if (cells_move) old_cells_.release();
}

void CudaMap::insert_batches(PointView points, const Placement& placement, bool reports) {
  const std::size_t largest = std::min(points.size, kBatch);
  changed_.reserve(worst_case(largest).in_all,
                   worst_case(std::min(with_headroom(largest), kBatch)).in_all);
  for (std::size_t first = 0; first < points.size; first += kBatch) {
    const std::size_t count = std::min(points.size - first, kBatch);
    const PointView batch = points_.on_device(points.slice(first, count));
    if (!has_room_for(count)) grow_for(count);
    inserted_ += count;
    const Insert insert{{levels_, view_, cells_.data(), changed_.data()}, batch, placement};
    const bool early = queue_->starts_early();
    threads(*queue_, count, kPointBlock, levels_.count)
        .early_if(early)
        .run("ndt claim_cells", claim_cells, insert);
    threads(*queue_, count, kPointBlock, levels_.count)
        .early_if(early)
        .run("ndt sum_moments", sum_moments, insert);
    threads(*queue_, std::min(worst_case(count).in_all, kMaxFittingThreads), kVoxelBlock)
        .early_if(early)
        .run("ndt fit_changed", fit_changed, static_cast<const Change&>(insert), inserted_,
             reports ? reported_.data() : nullptr);
  }
}

void CudaMap::reserve(std::size_t points, std::size_t stride) {
  const auto call = queue_->begin_call(device::Queue::Sizing::exact);
  const std::size_t batch = std::min(points, kBatch);
  const std::size_t earlier = (points - batch) / 4;
  const Room room{batch + earlier, worst_case(batch).in_all + earlier};
  points_.reserve(batch, stride);
  changed_.reserve(worst_case(batch).in_all);
  allocate(room, room);
}

void CudaMap::build(PointView target) {
  const auto call = queue_->begin_call();
  const bool is_large = target.size > kBatch;
  if (is_large) queue_->refuse_capture("a cloud of over 131,072 points");
  const TableLayout last_table = view_.table;
  allocate(worst_case(std::min(target.size, kBatch)),
           worst_case(std::min(with_headroom(target.size), kBatch)));
  if (is_large && last_table.bits > view_.table.bits) view_.table = last_table;
  clear(0);
  set_occupied({});
  insert_batches(target, {}, is_large);
}

void CudaMap::insert(PointView points, const Placement& placement) {
  const auto call = queue_->begin_call();
  queue_->refuse_capture("an insert");
  insert_batches(points, placement, true);
  last_change_->record(queue_->stream());
}

void CudaMap::keep(const Ball& ball) {
  const auto call = queue_->begin_call();
  queue_->refuse_capture("forgetting");
  const MapCounters counters = read_counters();
  old_cells_.reserve(cells_.size(), cells_.size());
  cells_.swap(old_cells_);
  clear(counters.dropped);
  link(old_cells_.data(), counters.all_cells, ball);
  last_change_->record(queue_->stream());
}

/// It changes nothing in the queue, since other threads may be reading the map.
std::vector<Cell> CudaMap::cells() const {
  device::require_own_context();
  const device::ScopedDevice scope(queue_->device());
  std::vector<Cell> all(read_counters().all_cells);
  if (all.empty()) return all;
  device::copy(all.data(), cells_.data() + 1, all.size() * sizeof(Cell), queue_->stream());
  device::synchronize(queue_->stream());
  all.erase(
      std::remove_if(all.begin(), all.end(), [](const Cell& cell) { return cell.points == 0; }),
      all.end());
  return all;
}

void CudaMap::assign(const std::vector<Cell>& cells) {
  const auto call = queue_->begin_call(device::Queue::Sizing::exact);
  std::array<std::size_t, kMaxLevels> counts{};
  for (const Cell& cell : cells) ++counts[cell.level];
  const Room room{*std::max_element(counts.begin(), counts.end()), cells.size()};
  allocate(room, room);
  device::copy(cells_.data() + 1, cells.data(), cells.size() * sizeof(Cell), queue_->stream());
  clear(0);
  link(cells_.data(), cells.size(), {});
  set_occupied(room);
  queue_->wait();
}

void CudaMap::hold_up(const device::Queue& reader) const {
  if (&reader != queue_.get()) last_change_->hold_up(reader.stream());
}

}  // namespace voxpix::ndt::detail
