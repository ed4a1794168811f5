#include "problems/split.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <voxpix/error.hpp>

namespace voxpix::harness {

std::vector<Axis> split_axes() {
  return {
      {"devices", Axis::Kind::numbers, std::vector<double>{0, 0},
       "The GPUs that cuda_split gives a share each; one may be named twice", 0, 63},
      Axis::choice("split",
                   "How cuda_split divides the cloud: into slabs of equal height, or equal counts",
                   {"count", "height"})};
}

detail::Split split_of(const Settings& settings) {
  if (settings.values.count("devices") == 0) return {};
  constexpr std::size_t kMaxShares = 64;
  const std::vector<double> devices = settings.numbers("devices");
  const auto whole = [](double device) { return device == std::trunc(device); };
  if (devices.size() > kMaxShares || !std::all_of(devices.begin(), devices.end(), whole)) {
    throw InvalidArgument("devices must be at most 64 whole numbers");
  }
  return {
      {devices.begin(), devices.end()},
      settings.text("split") == "height" ? detail::SplitRule::height : detail::SplitRule::count};
}

Figures figures_of_loads(const std::vector<std::size_t>& loads) {
  const double total = std::accumulate(loads.begin(), loads.end(), 0.0);
  if (total == 0) return {};
  Figures figures = {
      {"imbalance", *std::max_element(loads.begin(), loads.end()) * loads.size() / total}};
  for (std::size_t share = 0; share < loads.size(); ++share) {
    figures["share_" + std::to_string(share) + "_points"] = loads[share];
  }
  return figures;
}

}  // namespace voxpix::harness
