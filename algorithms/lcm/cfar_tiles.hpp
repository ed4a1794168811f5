#pragma once

#include "lcm/cfar.hpp"

// The two stages of `cfar` that look around, a tile at a time. A Team has
// `for_each<kWidth, kHeight>(work)`, which calls work(x, y) in any order and waits for all, and
// `for_each_up_to`, which also stops at a column and a row. On the GPU it is a block of threads,
// and on the CPU two loops that the compiler vectorises.
namespace voxpix::lcm::detail::cfar {

/// Each block's background, and the sums of each cell's top-hat.
class SurroundTile {
 public:
  static constexpr int kWidth = 64;  // in blocks
  static constexpr int kHeight = 32;

  template <class Team>
  VOXPIX_HD void run(Team team, const Planes planes, int frame, int left, int top) {
    load(team, planes, frame, left, top);
    find_background(team, planes, frame, left, top);
    find_top_hat(team);
    sum_cells(team, planes, frame, left, top);
  }

 private:
  static constexpr int kHalo = 6;
  static constexpr int kFullWidth = kWidth + 2 * kHalo;
  static constexpr int kFullHeight = kHeight + 2 * kHalo;

  struct Plane {
    VOXPIX_HD float& operator()(int x, int y) { return values[y + kHalo][x + kHalo]; }

    /// Of five in a line about (x, y).
    VOXPIX_HD float highest(int x, int y, int dx, int dy) {
      Plane& at = *this;
      return larger(larger(larger(at(x - 2 * dx, y - 2 * dy), at(x - dx, y - dy)), at(x, y)),
                    larger(at(x + dx, y + dy), at(x + 2 * dx, y + 2 * dy)));
    }
    VOXPIX_HD float lowest(int x, int y, int dx, int dy) {
      Plane& at = *this;
      return smaller(smaller(smaller(at(x - 2 * dx, y - 2 * dy), at(x - dx, y - dy)), at(x, y)),
                     smaller(at(x + dx, y + dy), at(x + 2 * dx, y + 2 * dy)));
    }

    float values[kFullHeight][kFullWidth];
  };

  /// Sets the tile, and a margin of kX by kY around it.
  template <int kX, int kY, class Team, class Value>
  VOXPIX_HD static void fill(Team team, Plane& plane, const Value& value) {
    team.template for_each<kWidth + 2 * kX, kHeight + 2 * kY>(
        [&](int x, int y) { plane(x - kX, y - kY) = value(x - kX, y - kY); });
  }

  template <class Team>
  VOXPIX_HD void load(Team team, const Planes& planes, int frame, int left, int top) {
    const float* first = planes.blocks + planes.block_row(frame, 0);
    const int pitch = planes.cells_across() * kCellBlocks;
    const int last_x = planes.blocks_across() - 1, last_y = planes.blocks_down() - 1;
    fill<kHalo, kHalo>(team, blocks_, [&](int x, int y) {
      return first[smaller(larger(top + y, 0), last_y) * pitch +
                   smaller(larger(left + x, 0), last_x)];
    });
  }

  /// The brightest block on a square outline, for the least of three. Each side is made of lines of
  /// five.
  template <class Team>
  VOXPIX_HD void find_background(Team team, const Planes& planes, int frame, int left, int top) {
    fill<4, 6>(team, first_, [&](int x, int y) { return blocks_.highest(x, y, 1, 0); });
    fill<6, 4>(team, second_, [&](int x, int y) { return blocks_.highest(x, y, 0, 1); });
    float* to = planes.background + planes.block_row(frame, top) + left;
    const int pitch = planes.cells_across() * kCellBlocks;
    const int columns = pitch - left, rows = planes.blocks_down() - top;
    team.template for_each_up_to<kWidth, kHeight>(columns, rows, [&](int x, int y) {
      const auto sides = [&](int radius, int along) {
        return larger(larger(first_(x + along, y - radius), first_(x + along, y + radius)),
                      larger(second_(x - radius, y + along), second_(x + radius, y + along)));
      };
      const float middle = larger(sides(4, -2), sides(4, 2));
      const float outer = larger(larger(sides(6, -4), sides(6, 0)), sides(6, 4));
      to[y * pitch + x] = smaller(smaller(sides(2, 0), middle), outer);
    });
  }

  /// What is left after an opening by 5 x 5 blocks. It ends in `second_`.
  template <class Team>
  VOXPIX_HD void find_top_hat(Team team) {
    fill<2, 4>(team, first_, [&](int x, int y) { return blocks_.lowest(x, y, 1, 0); });
    fill<2, 2>(team, second_, [&](int x, int y) { return first_.lowest(x, y, 0, 1); });
    fill<0, 2>(team, first_, [&](int x, int y) { return second_.highest(x, y, 1, 0); });
    fill<0, 0>(team, second_,
               [&](int x, int y) { return blocks_(x, y) - first_.highest(x, y, 0, 1); });
  }

  template <class Team>
  VOXPIX_HD void sum_cells(Team team, const Planes& planes, int frame, int left, int top) {
    const int columns = planes.blocks_across() - left, rows = planes.blocks_down() - top;
    CellSums* to = planes.cells + planes.cell_row(frame, top / kCellBlocks) + left / kCellBlocks;
    const int pitch = planes.cells_across();
    const auto sum_cell = [&](int cell_x, int cell_y) {
      CellSums sums{};
      VOXPIX_UNROLL
      for (int at = 0; at < kCellBlocks * kCellBlocks; ++at) {
        const int x = cell_x * kCellBlocks + at % kCellBlocks,
                  y = cell_y * kCellBlocks + at / kCellBlocks;
        const float any = second_(x, y);
        const double hat = x < columns && y < rows ? any : 0;
        sums = {sums.sum + hat, sums.squares + hat * hat};
      }
      to[cell_y * pitch + cell_x] = sums;
    };
    using voxpix::detail::divide_up;
    team.template for_each_up_to<kWidth / kCellBlocks, kHeight / kCellBlocks>(
        divide_up(columns, kCellBlocks), divide_up(rows, kCellBlocks), sum_cell);
  }

  Plane blocks_;
  Plane first_;
  Plane second_;
};

/// Each cell's clutter: the top-hat's RMS in a square of 13 cells less its middle 5, which may hold
/// the target, and twice the frame's floor.
class ClutterTile {
 public:
  static constexpr int kWidth = 32;  // in cells
  static constexpr int kHeight = 16;

  template <class Team>
  VOXPIX_HD void run(Team team, const Planes planes, int frame, int left, int top) {
    team.template for_each<kWidth + 2 * kOuter, kHeight + 2 * kOuter>([&](int column, int row) {
      const int x = left + column - kOuter, y = top + row - kOuter;
      const bool inside = x >= 0 && x < planes.cells_across() && y >= 0 && y < planes.cells_down();
      const double squares = inside ? planes.cells[planes.cell_row(frame, y) + x].squares : 0;
      cells_.set(column, row,
                 {squares,
                  squares > 0 ? planes.blocks_across(x, x + 1) * planes.blocks_down(y, y + 1) : 0});
    });
    // The middle is never added and taken off again, which would lose the rest beside a huge one.
    team.template for_each<kWidth, kHeight + 2 * kOuter>([&](int x, int y) {
      Total sides{}, middle{};
      VOXPIX_UNROLL
      for (int dx = -kOuter; dx <= kOuter; ++dx) {
        (dx < -kInner || dx > kInner ? sides : middle).add(cells_.get(x + kOuter + dx, y));
      }
      sides_.set(x, y, sides);
      middle.add(sides);
      lines_.set(x, y, middle);
    });
    // Half a level for whole pixels, whose rounding is a noise too.
    const double least = planes.pixel_size < 4 ? 2 : 1e-12;
    const double floor = planes.floors[frame];
    team.template for_each_up_to<kWidth, kHeight>(
        planes.cells_across() - left, planes.cells_down() - top, [&](int column, int row) {
          Total ring{};
          VOXPIX_UNROLL
          for (int dy = -kOuter; dy <= kOuter; ++dy) {
            ring.add(
                (dy < -kInner || dy > kInner ? lines_ : sides_).get(column, row + kOuter + dy));
          }
          const int x = left + column, y = top + row;
          const auto blocks_within = [&](int reach) {
            return planes.blocks_across(x - reach, x + reach + 1) *
                   planes.blocks_down(y - reach, y + reach + 1);
          };
          const double blocks =
              blocks_that_count(ring.busy_blocks, blocks_within(kOuter) - blocks_within(kInner));
          planes.clutter[planes.cell_row(frame, y) + x] =
              static_cast<float>(larger(std::sqrt(ring.squares / blocks) + 2 * floor, least));
        });
  }

 private:
  static constexpr int kInner = 2;
  static constexpr int kOuter = 6;

  struct Total {
    VOXPIX_HD void add(const Total& other) {
      squares += other.squares;
      busy_blocks += other.busy_blocks;
    }

    double squares;
    int busy_blocks;
  };

  template <int kColumns>
  struct Totals {
    VOXPIX_HD Total get(int x, int y) const { return {squares[y][x], busy_blocks[y][x]}; }
    VOXPIX_HD void set(int x, int y, const Total& total) {
      squares[y][x] = total.squares;
      busy_blocks[y][x] = total.busy_blocks;
    }

    double squares[kHeight + 2 * kOuter][kColumns];
    int busy_blocks[kHeight + 2 * kOuter][kColumns];
  };

  Totals<kWidth + 2 * kOuter> cells_;
  Totals<kWidth> sides_;
  Totals<kWidth> lines_;
};

}  // namespace voxpix::lcm::detail::cfar
