#pragma once

#include "ndt/alignment.hpp"

// A tracker's alignment. Unlike Registration::align it needs its best pose even where none passes
// the checks, so it tries more starts and compares them by their support.
namespace voxpix::ndt::detail {

struct Prediction {
  Pose pose;         // in the map's own frame
  bool is_close;     // as the last one was, so that the coarse levels can be skipped
  bool is_measured;  // by another sensor
  bool was_weak;     // the last scan's pose, in some direction
};

/// Whether nothing agrees but surfaces that face one way. Level ground does so at any wrong pose.
bool rests_on_one_plane(const Result& result);

/// One solve, unless its pose is doubtful.
Assessment follow(Alignment& alignment, const Prediction& prediction);

}  // namespace voxpix::ndt::detail
