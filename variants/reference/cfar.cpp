#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "engines.hpp"
#include "lcm/host_engine.hpp"
#include "lcm/packed_image.hpp"

// The definition in docs/algorithms.md, one step after another.
namespace voxpix::lcm::detail {
namespace {

/// Outside it, the nearest value stands.
template <class T>
struct Grid {
  template <class Function>
  Grid(int columns, int rows, Function value) : width(columns), height(rows) {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) values.push_back(value(x, y));
    }
  }

  T operator()(int x, int y) const {
    return values[std::size_t{1} * std::clamp(y, 0, height - 1) * width +
                  std::clamp(x, 0, width - 1)];
  }

  int width;
  int height;
  std::vector<T> values;
};

using Image = Grid<float>;

Image repair(const Image& image) {
  return Image(image.width, image.height, [&](int x, int y) {
    const int above = y > 0 ? y - 1 : 1, below = y + 1 < image.height ? y + 1 : y - 1;
    const auto [low, high] =
        std::minmax({image(x - 1, above), image(x, above), image(x + 1, above), image(x - 1, below),
                     image(x, below), image(x + 1, below)});
    const float pixel = image(x, y);
    if (pixel - high <= 3 * (high - low) && low - pixel <= 3 * (high - low)) return pixel;
    const auto [from, to] = std::minmax({image(x, above), image(x, below)});
    return std::clamp(pixel, from, to);
  });
}

float background_at(const Image& blocks, int x, int y) {
  float least = INFINITY;
  for (const int radius : {2, 4, 6}) {
    float brightest = -INFINITY;
    for (int along = -radius; along <= radius; ++along) {
      brightest = std::max({brightest, blocks(x + along, y - radius), blocks(x + along, y + radius),
                            blocks(x - radius, y + along), blocks(x + radius, y + along)});
    }
    least = std::min(least, brightest);
  }
  return least;
}

Image top_hat(const Image& blocks) {
  // Two blocks further out on each side, where the second step reads it.
  const Image eroded(blocks.width + 4, blocks.height + 4, [&](int x, int y) {
    float lowest = INFINITY;
    for (int at = 0; at < 25; ++at) lowest = std::min(lowest, blocks(x - at % 5, y - at / 5));
    return lowest;
  });
  return Image(blocks.width, blocks.height, [&](int x, int y) {
    float opened = -INFINITY;
    for (int at = 0; at < 25; ++at) opened = std::max(opened, eroded(x + at % 5, y + at / 5));
    return blocks(x, y) - opened;
  });
}

struct Sums {
  double sum = 0;
  double squares = 0;
  double blocks = 0;
  double busy_blocks = 0;

  Sums operator+(const Sums& other) const {
    return {sum + other.sum, squares + other.squares, blocks + other.blocks,
            busy_blocks + other.busy_blocks};
  }
  double count() const { return std::max({busy_blocks, blocks / 4, 1.0}); }
};

Grid<Sums> sum_cells(const Image& hat) {
  return Grid<Sums>((hat.width + 3) / 4, (hat.height + 3) / 4, [&](int column, int row) {
    Sums cell;
    for (int y = 4 * row; y < std::min(4 * row + 4, hat.height); ++y) {
      for (int x = 4 * column; x < std::min(4 * column + 4, hat.width); ++x) {
        cell = cell + Sums{hat(x, y), 1.0 * hat(x, y) * hat(x, y), 1};
      }
    }
    cell.busy_blocks = cell.sum > 0 ? cell.blocks : 0;
    return cell;
  });
}

double floor_of(const Grid<Sums>& cells) {
  std::vector<Sums> rows(cells.height);
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < cells.width; ++x) rows[y] = rows[y] + cells(x, y);
  }
  for (int dropped = 0; dropped < 2 && !rows.empty(); ++dropped) {
    rows.erase(std::max_element(rows.begin(), rows.end(),
                                [](const Sums& a, const Sums& b) { return a.sum < b.sum; }));
  }
  const Sums rest = std::accumulate(rows.begin(), rows.end(), Sums());
  return rest.sum / rest.count();
}

Image clutter_of(const Grid<Sums>& cells, double least) {
  const double floor = floor_of(cells);
  return Image(cells.width, cells.height, [&](int column, int row) {
    Sums ring;
    for (int y = std::max(row - 6, 0); y <= std::min(row + 6, cells.height - 1); ++y) {
      for (int x = std::max(column - 6, 0); x <= std::min(column + 6, cells.width - 1); ++x) {
        if (std::max(std::abs(x - column), std::abs(y - row)) > 2) ring = ring + cells(x, y);
      }
    }
    return static_cast<float>(std::max(std::sqrt(ring.squares / ring.count()) + 2 * floor, least));
  });
}

template <class Pixel>
void compute_map(ImageView<const Pixel> frame, ImageView<float> map) {
  const Image image = repair(Image(frame.width, frame.height, [&](int x, int y) {
    const float pixel = frame.row(y)[x];
    return std::abs(pixel) <= 1e12F ? pixel : 0;
  }));
  const Image blocks((image.width + 1) / 2, (image.height + 1) / 2, [&](int x, int y) {
    return (image(2 * x, 2 * y) + image(2 * x + 1, 2 * y)) +
           (image(2 * x, 2 * y + 1) + image(2 * x + 1, 2 * y + 1));
  });
  const Image background(blocks.width, blocks.height,
                         [&](int x, int y) { return background_at(blocks, x, y); });
  const Image clutter =
      clutter_of(sum_cells(top_hat(blocks)), std::is_integral_v<Pixel> ? 2 : 1e-12);
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      map.row(y)[x] = (4 * image(x, y) - background(x / 2, y / 2)) / clutter(x / 8, y / 8);
    }
  }
}

class ReferenceCfar final : public HostEngine<ReferenceCfar, true> {
 public:
  explicit ReferenceCfar(double k) : k_(static_cast<float>(k)) {}

  template <class Pixel>
  ImageView<const float> compute(ImageView<const Pixel> frames, const Marks& marks) {
    const auto maps = resize_image(storage_, frames.width, frames.height, frames.frames);
    for (int frame = 0; frame < frames.frames; ++frame) {
      compute_map(frames.frame(frame), maps.frame(frame));
      marks.thresholds[frame] = k_;
      set_bits(maps.frame(frame), k_, marks.bits.frame(frame));
    }
    return maps;
  }

 private:
  float k_;
  std::vector<float> storage_;
};

}  // namespace

std::unique_ptr<Engine> make_reference_cfar(const Parameters& parameters, const Execution&) {
  return std::make_unique<ReferenceCfar>(parameters.k.value_or(default_k(Method::cfar)));
}

}  // namespace voxpix::lcm::detail
