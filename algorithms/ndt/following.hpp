#pragma once

#include "ndt/alignment.hpp"

// A tracker's alignment. Unlike Registration::align it needs its best pose even where none passes
// the checks, so it tries more starts and compares them by their support.
namespace voxpix::ndt::detail {

struct Prediction {
  Pose pose;         // in the map's own frame
  bool is_close;     // as the last one was, so that the coarse levels can be skipped
  bool is_measured;  // by another sensor
};

/// One solve, unless its pose is doubtful.
Assessment follow(Alignment& alignment, const Prediction& prediction);

}  // namespace voxpix::ndt::detail
