#pragma once

#include "cpu/edge/rows.hpp"

namespace voxpix::edge::detail {

/// Writes a band of the job's image, blurred, to the same rows of `blurred`.
void blur_band(const AnyJob& job, int size, Band band, ImageView<std::byte> blurred,
               RowScratch& scratch);

}  // namespace voxpix::edge::detail
