#pragma once

#include <opencv2/core/mat.hpp>

#include <voxpix/edge_types.hpp>

#include "problems/variant.hpp"
#include "runner/task.hpp"

namespace voxpix::harness {

const std::vector<Variant>& edge_variants();

Variant opencv_canny_variant();
Variant npp_canny_variant();

/// For `count` frames, one below another. Its arrays have no gaps: the image and the edges; if
/// `outputs` is "maps", also the magnitude and the direction; and if it is "derivatives", dx and dy
/// too. Throws Unavailable if the variant cannot do it.
Task edge_task(const Variant& variant, const cv::Mat& frames, int count,
               const edge::Parameters& parameters, const std::string& outputs);

}  // namespace voxpix::harness
