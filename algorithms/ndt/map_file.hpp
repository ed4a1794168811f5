#pragma once

#include <filesystem>
#include <vector>

#include <voxpix/local_frame.hpp>
#include <voxpix/ndt_types.hpp>

#include "ndt/voxel.hpp"

// The .ndt format, which docs/tracking.md sets out.
namespace voxpix::ndt::detail {

struct MapFile {
  Parameters parameters;
  LocalFrame frame;
  std::vector<Cell> cells;  // sorted
};

inline bool comes_before(const Cell& a, const Cell& b) {
  return a.level != b.level ? a.level < b.level : a.key < b.key;
}

// Both throw InvalidArgument, naming the file.
MapFile read_map(const std::filesystem::path& file);
void write_map(const std::filesystem::path& file, const MapFile& contents);

}  // namespace voxpix::ndt::detail
