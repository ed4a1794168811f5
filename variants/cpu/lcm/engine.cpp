#include <algorithm>
#include <numeric>
#include <tuple>
#include <vector>

#include "common/headroom.hpp"
#include "cpu/lcm/tile.hpp"
#include "cpu/threads.hpp"
#include "engines.hpp"
#include "lcm/host_engine.hpp"

namespace voxpix::lcm::detail {
namespace {

using voxpix::detail::divide_up;
using voxpix::detail::ImageSize;
using voxpix::detail::reserve_with_headroom;
using voxpix::detail::round_up;

constexpr int kMinHeight = 32;
constexpr int kMaxHeight = 512;

/// Cuts frames into tiles of nearly one size.
struct Tiling {
  /// Each tile first rolls through the rows above it, so tiles are tall unless threads would idle.
  Tiling(int frame_width, int frame_height, int frames, int threads)
      : width(round_up(divide_up(frame_width, divide_up(frame_width, kMaxTileWidth)), kTileStep)),
        across(divide_up(frame_width, width)) {
    const int balanced = threads / std::gcd(threads, across * frames);
    const int bands = round_up(divide_up(frame_height, kMaxHeight), balanced);
    height = std::max(kMinHeight, divide_up(frame_height, bands));
    a_frame = across * divide_up(frame_height, height);
  }

  int width;
  int across;
  int height;
  int a_frame;
};

class CpuEngine final : public HostEngine<CpuEngine> {
 public:
  CpuEngine(const Parameters& parameters, const Execution& execution)
      : method_(parameters.method),
        sizes_(parameters),
        k_(k_of(parameters)),
        threads_(voxpix::detail::thread_count(execution)) {}

  template <class Pixel>
  ImageView<const float> compute(ImageView<const Pixel> frames, const Marks& marks) {
    const Tiling tiling(frames.width, frames.height, frames.frames, threads_);
    const std::ptrdiff_t tiles = std::ptrdiff_t{tiling.a_frame} * frames.frames;
    const int parts = static_cast<int>(std::min<std::ptrdiff_t>(threads_, tiles));
    make_room(voxpix::detail::size_of(frames));
    const ImageView<float> map = resize_map(frames.width, frames.height, frames.frames);
    auto& rows = std::get<std::vector<RollingRows<Pixel>>>(rows_);
    rows.reserve(threads_);
    rows.resize(std::max<std::size_t>(rows.size(), parts));
    moments_.resize(tiles);
    row_peaks_.resize(std::size_t{1} * tiling.across * frames.height * frames.frames);
    const auto for_each_tile = [&](const auto& work) {
      voxpix::detail::parallel_parts(parts, threads_, [&](int part) {
        for (auto [tile, end] = voxpix::detail::share_of(tiles, part, parts); tile < end; ++tile) {
          work(tile, static_cast<int>(tile / tiling.a_frame), part);
        }
      });
    };

    for_each_tile([&](std::ptrdiff_t tile, int frame, int part) {
      moments_[tile] =
          map_tile(frames.frame(frame), job(tiling, map, tile), method_, sizes_, rows[part]);
    });
    // Every tile adds up its frame's moments, which is cheaper than a third pass.
    for_each_tile([&](std::ptrdiff_t tile, int frame, int /*part*/) {
      const auto first = moments_.begin() + (tile - tile % tiling.a_frame);
      const float threshold =
          threshold_of(std::accumulate(first, first + tiling.a_frame, Moments{}),
                       1.0 * frames.width * frames.height, k_);
      if (tile % tiling.a_frame == 0) marks.thresholds[frame] = threshold;
      mark_tile(job(tiling, map, tile), threshold, marks.bits.frame(frame));
    });
    return map;
  }

  void reserve(const ImageSize& size) override {
    voxpix::detail::start_threads(threads_);
    make_room(size);
    std::apply([this](auto&... rows) { (rows.reserve(threads_), ...); }, rows_);
  }

 private:
  /// One word of the bit array.
  struct alignas(64) MapWord {
    float values[32];
  };

  /// For any tiling, by bounds that rise smoothly with the size.
  void make_room(const ImageSize& size) {
    const std::size_t rows = std::size_t{1} * size.height * size.frames;
    const std::size_t tile_rows = divide_up<std::size_t>(rows * size.width, kMaxTileWidth) + rows;
    reserve_with_headroom(map_, rows * words_a_row(size.width));
    reserve_with_headroom(row_peaks_, tile_rows);
    reserve_with_headroom(moments_, tile_rows / kMinHeight + tile_rows / size.height + 1);
  }

  ImageView<float> resize_map(int width, int height, int frames) {
    const std::size_t words = words_a_row(width);
    map_.resize(std::max(map_.size(), words * height * frames));
    const std::size_t pitch = words * sizeof(MapWord);
    return {map_.front().values, width, height, pitch, Memory::host, frames, pitch * height};
  }

  TileJob job(const Tiling& tiling, ImageView<float> map, std::ptrdiff_t tile) {
    const int index = static_cast<int>(tile % tiling.a_frame);
    const int left = index % tiling.across * tiling.width;
    const std::ptrdiff_t column = tile / tiling.a_frame * tiling.across + index % tiling.across;
    const int top = index / tiling.across * tiling.height;
    const int width = std::min(tiling.width, map.width - left);
    const int height = std::min(tiling.height, map.height - top);
    return {left,
            top,
            width,
            height,
            map.frame(tile / tiling.a_frame).region(left, top, width, height),
            &row_peaks_[column * map.height + top]};
  }

  Method method_;
  CellSizes sizes_;
  double k_;
  int threads_;
  std::vector<MapWord> map_;
  std::vector<Moments> moments_;
  std::vector<float> row_peaks_;
  std::tuple<std::vector<RollingRows<std::uint8_t>>, std::vector<RollingRows<std::uint16_t>>> rows_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<CpuEngine>(parameters, execution);
}

}  // namespace voxpix::lcm::detail
