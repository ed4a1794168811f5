#pragma once

#include "lcm/cfar_tiles.hpp"
#include "lcm/engine.hpp"

// The stages of `cfar` on one band of a frame, in the best instruction set that the processor has.
// Each needs the stage before it to have ended on the whole frame.
namespace voxpix::lcm::detail::cfar {

constexpr int kBandRows = 2 * SurroundTile::kHeight;
constexpr int kClutterBandRows = kCellPixels * ClutterTile::kHeight;

/// Writes the repaired pixels and the blocks.
void repair_band(const Frames& frames, const Planes& planes, int frame, int top);

/// Writes the background, the cells and their rows' sums.
void surround_band(const Planes& planes, int frame, int top);

/// Writes the clutter and the bits, of kClutterBandRows rows.
void mark_band(const Planes& planes, int frame, int top, float k, ImageView<std::uint32_t> bits);

}  // namespace voxpix::lcm::detail::cfar
