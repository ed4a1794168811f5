#include "ndt/map_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <string>

#include <voxpix/error.hpp>

#include "ndt/parameters.hpp"

namespace voxpix::ndt::detail {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

constexpr std::array<char, 8> kMagic{'V', 'O', 'X', 'P', 'I', 'X', 'M', '\n'};
constexpr std::uint32_t kVersion = 1;

struct Header {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t levels;
  std::array<double, kMaxLevels> voxel_sizes;
  std::array<double, 3> origin;
  double outlier_ratio;
  std::int32_t neighbours;
  std::int32_t min_voxel_points;
  std::uint64_t cells;
  std::uint64_t checksum;  // of the file with zero here
};

static_assert(sizeof(Header) == 136 && sizeof(Cell) == 88 &&
                  __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "these structs are the file's layout");

/// FNV-1a.
std::uint64_t checksum_of(Header header, const std::vector<Cell>& cells) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](const void* data, std::size_t size) {
    for (std::size_t at = 0; at < size; ++at) {
      hash = (hash ^ static_cast<const unsigned char*>(data)[at]) * 0x100000001b3;
    }
  };
  header.checksum = 0;
  add(&header, sizeof header);
  add(cells.data(), cells.size() * sizeof(Cell));
  return hash;
}

/// Whether points inside the cell could have given these sums.
bool is_possible(const Cell& cell, std::uint32_t levels) {
  const auto [x, y, z] = cell_from_key(cell.key);
  if (cell.level >= levels || cell.points == 0 || cell.points >= Cell::kMaxCount ||
      std::max({std::abs(x), std::abs(y), std::abs(z)}) > kCellReach) {
    return false;
  }
  // Rounding can leave a far point an eighth of a cell outside it.
  constexpr double kReach = 0.63 * Moments::kSteps;
  for (int index = 0; index < Moments::kCount; ++index) {
    const double bound = cell.points * kReach * (index < 3 ? 1 : kReach);
    if (std::abs(static_cast<double>(cell.moments.sums[index])) > bound) return false;
  }
  return true;
}

MapFile read_contents(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(path, error);
  if (error) throw InvalidArgument("it cannot be read: " + error.message());
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw InvalidArgument(std::string("it cannot be read: ") + std::strerror(errno));
  Header header{};
  const bool is_whole = std::fread(&header, 1, sizeof header, file.get()) == sizeof header;
  if (header.magic != kMagic) throw InvalidArgument("it is no map that voxpix saved");
  if (is_whole && header.version != kVersion) {
    throw InvalidArgument("it is of version " + std::to_string(header.version) +
                          ", so it is damaged or needs a later release");
  }
  const std::uintmax_t rest = bytes - sizeof header;
  if (!is_whole || rest % sizeof(Cell) != 0 || rest / sizeof(Cell) != header.cells) {
    throw InvalidArgument("it is damaged: its length is not what its header says");
  }
  MapFile contents{{}, {header.origin}, std::vector<Cell>(header.cells)};
  std::vector<Cell>& cells = contents.cells;
  if ((rest > 0 && std::fread(cells.data(), rest, 1, file.get()) != 1) ||
      checksum_of(header, cells) != header.checksum) {
    throw InvalidArgument("it is damaged: its checksum is wrong");
  }
  const auto is_sound = [&](const Cell& cell) { return is_possible(cell, header.levels); };
  if (header.levels > kMaxLevels ||
      !std::isfinite(header.origin[0] + header.origin[1] + header.origin[2]) ||
      !std::all_of(cells.begin(), cells.end(), is_sound) ||
      std::adjacent_find(cells.begin(), cells.end(), std::not_fn(comes_before)) != cells.end()) {
    throw InvalidArgument("it is damaged: it holds values that no map has");
  }
  Parameters& parameters = contents.parameters;
  parameters.voxel_sizes.assign(header.voxel_sizes.begin(),
                                header.voxel_sizes.begin() + header.levels);
  parameters.neighbours = static_cast<Neighbours>(header.neighbours);
  parameters.outlier_ratio = header.outlier_ratio;
  parameters.min_voxel_points = header.min_voxel_points;
  check_parameters(parameters);
  return contents;
}

}  // namespace

MapFile read_map(const fs::path& file) {
  try {
    return read_contents(file);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(file.string() + ": " + error.what());
  }
}

void write_map(const fs::path& file, const MapFile& contents) {
  const auto& [parameters, frame, cells] = contents;
  Header header{kMagic,
                kVersion,
                static_cast<std::uint32_t>(parameters.voxel_sizes.size()),
                {},
                frame.origin,
                parameters.outlier_ratio,
                static_cast<std::int32_t>(parameters.neighbours),
                parameters.min_voxel_points,
                cells.size(),
                0};
  std::copy(parameters.voxel_sizes.begin(), parameters.voxel_sizes.end(),
            header.voxel_sizes.begin());
  header.checksum = checksum_of(header, cells);

  const auto refuse = [&](const std::string& reason) {
    throw InvalidArgument(file.string() + ": it cannot be written: " + reason);
  };
  std::error_code error;
  const fs::path target = fs::weakly_canonical(file, error);  // so that a link stays one
  if (error) refuse(error.message());
  if (fs::exists(target, error) && !fs::is_regular_file(target, error))
    refuse("it is no plain file");
  static std::atomic<unsigned> saves{0};
  const std::string unfinished =
      target.string() + ".unfinished-" + std::to_string(getpid()) + "-" + std::to_string(++saves);
  const File out(std::fopen(unfinished.c_str(), "wb"), std::fclose);
  if (out && std::fwrite(&header, sizeof header, 1, out.get()) == 1 &&
      (cells.empty() ||
       std::fwrite(cells.data(), sizeof(Cell), cells.size(), out.get()) == cells.size()) &&
      std::fflush(out.get()) == 0 && fsync(fileno(out.get())) == 0 &&
      std::rename(unfinished.c_str(), target.c_str()) == 0) {
    return;
  }
  const std::string reason = std::strerror(errno);
  std::remove(unfinished.c_str());
  refuse(reason);
}

}  // namespace voxpix::ndt::detail
