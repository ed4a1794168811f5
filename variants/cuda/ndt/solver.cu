#include "cuda/ndt/solver.hpp"

#include <algorithm>

#include "cuda/ndt/filter.hpp"
#include "cuda/ndt/solve_kernel.cuh"
#include "engines.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::ndt::detail {
namespace {

constexpr int kDefaultBlock = 256;
// Every warp repeats its guess's 6 x 6 solve, so guesses that fill the card get fewer warps each.
constexpr std::size_t kMinGuessesForSmallBlock = 512;
constexpr int kSmallBlock = 128;
constexpr int kMaxBlocksOnMultiprocessor = 2;  // every block reads a row from every other

/// Up to 512 threads may have 128 registers each, which the kernel needs; 1024 must spill.
template <int kCells>
auto kernel_for_block(int block) {
  return block <= 512 ? solve<PlainLoads, kCells, 512> : solve<PlainLoads, kCells, 1024>;
}

auto kernel_for(int cells_searched, int block) {
  if (cells_searched == 1) return kernel_for_block<1>(block);
  return cells_searched == 7 ? kernel_for_block<7>(block) : kernel_for_block<27>(block);
}

}  // namespace

CudaSolver::CudaSolver(std::shared_ptr<device::Queue> queue, Neighbours neighbours, int block)
    : block_(block > 0 ? block : kDefaultBlock),
      search_block_(block > 0 ? block : kSmallBlock),
      queue_(std::move(queue)),
      cells_searched_(cells_searched(neighbours)) {
  const auto call = queue_->begin_call();
  const int max_blocks =
      kMaxBlocksOnMultiprocessor * device::attribute(cudaDevAttrMultiProcessorCount);
  exchanges_ = device::Buffer<unsigned>(
      2 * (Exchange::size_for(max_blocks) + kMaxCheckedGuesses * Exchange::size_for(0)));
  report_ = device::PinnedBuffer<SolveReport>(1);
  new (report_.data()) SolveReport{};
  room_for_guesses(kMaxCheckedGuesses);
}

int CudaSolver::blocks_on_multiprocessor() const {
  return device::resident_blocks(kernel_for(cells_searched_, block_), block_);
}

void CudaSolver::run_kernel(device::Launch& launch, const SolveArguments& arguments) const {
  launch.run("ndt solve", kernel_for(cells_searched_, block_), arguments, PlainLoads{});
}

Counts CudaSolver::solve(const VoxelMap& any_map, const Job& job) {
  const auto call = queue_->begin_call();
  queue_->refuse_capture("a solve");
  const auto& map = static_cast<const CudaMap&>(any_map);
  const Cloud source{source_.on_device(job.source.points), job.source.size_on_device};
  std::transform(job.guesses, job.guesses + job.count, room_for_guesses(job.count), to_motion);
  map.hold_up(*queue_);
  launch({source, map.view(), map.levels(), job.schedule, job.checks});
  const Counts counts = wait();

  const RotationCentre centre = report_.data()->centre;
  std::size_t best = 0;
  for (std::size_t guess = 0; guess < job.count; ++guess) {
    if (job.checks) {
      job.solutions[guess] = to_solution(outcome(guess), centre);
      job.solutions[guess].planes = to_planes(planes(guess));
    } else {
      set_end(job.solutions[guess], outcome(guess), centre);
    }
    if (job.solutions[guess].score > job.solutions[best].score) best = guess;
  }
  if (!job.checks) job.solutions[best] = to_solution(outcome(best), centre);
  return counts;
}

void CudaSolver::reserve(std::size_t points, std::size_t stride) {
  const auto call = queue_->begin_call(device::Queue::Sizing::exact);
  source_.reserve(points, stride);
}

Motion* CudaSolver::room_for_guesses(std::size_t count) {
  guess_count_ = count;
  outcomes_.reserve(count);
  return guesses_.reserve(count);
}

void CudaSolver::launch(const SolveTask& task) {
  if (clean_exchange_ < 0) {
    const bool cooperates = device::attribute(cudaDevAttrCooperativeLaunch) != 0;
    blocks_on_multiprocessor_ =
        cooperates ? std::min(blocks_on_multiprocessor(), kMaxBlocksOnMultiprocessor) : 0;
    device::fill(exchanges_.data(), 0, exchanges_.bytes(), queue_->stream());
    clean_exchange_ = 0;
  }
  // A few guesses share the card evenly, and many get a block each.
  const bool few = guess_count_ <= kMaxCheckedGuesses;
  const int wanted = voxpix::detail::divide_up<std::size_t>(task.source.points.size, block_);
  const int resident = blocks_on_multiprocessor_ * queue_->multiprocessors();
  const int blocks_a_guess = few ? std::clamp<int>(resident / guess_count_, 1, wanted) : 1;

  for (volatile bool& done : report_.data()->done) done = false;
  device::Launch launch(blocks_a_guess * guess_count_,
                        guess_count_ < kMinGuessesForSmallBlock ? block_ : search_block_,
                        queue_->stream());
  if (blocks_a_guess > 1) launch.cooperative(guess_count_);
  run_kernel(launch,
             {task, exchange(clean_exchange_), exchange(1 - clean_exchange_), stale_words_,
              static_cast<unsigned>(guess_count_), guesses_.data()[0],
              guess_count_ == 1 ? nullptr : guesses_.data(), outcomes_.data(), report_.data()});
  clean_exchange_ = 1 - clean_exchange_;
  stale_words_ = blocks_a_guess > 1 ? guess_count_ * Exchange::size_for(blocks_a_guess) : 0;
}

Counts CudaSolver::wait() {
  const SolveReport& report = *report_.data();
  if (guess_count_ > kMaxCheckedGuesses) {
    queue_->wait();
  } else {
    queue_->watch([&] {
      return std::all_of(report.done, report.done + guess_count_, [](bool done) { return done; });
    });
  }

  const Linearisation<float>& sums = outcome(0).sums;
  Counts counts = report.counts;
  counts.source_dropped = static_cast<std::size_t>(sums[kDroppedHigh]) * kDroppedRadix +
                          static_cast<std::size_t>(sums[kDroppedLow]);
  return counts;
}

Engine make_cuda(const Parameters& parameters, const Execution& execution) {
  const auto queue = std::make_shared<device::Queue>(execution);
  return {parameters, execution, std::make_shared<CudaMap>(queue, parameters),
          std::make_shared<CudaSolver>(queue, parameters.neighbours, execution.block),
          std::make_shared<CudaFilter>(queue, execution.threads)};
}

}  // namespace voxpix::ndt::detail
