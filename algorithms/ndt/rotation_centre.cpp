#include "ndt/rotation_centre.hpp"

#include <algorithm>
#include <array>

namespace voxpix::ndt::detail {

RotationCentre find_rotation_centre(const PointView& source) {
  std::array<Float3, RotationCentre::kProbes> probes{};
  int count = 0;
  for (int part = 0; part < RotationCentre::kProbes; ++part) {
    if (probe_point(source, part, probes[count])) ++count;
  }
  const auto median = [&](auto measure) {
    std::array<float, RotationCentre::kProbes> values{};
    std::transform(probes.begin(), probes.begin() + count, values.begin(), measure);
    std::nth_element(values.begin(), values.begin() + count / 2, values.begin() + count);
    return values[count / 2];
  };
  const Float3 centre{median([](const Float3& p) { return p.x; }),
                      median([](const Float3& p) { return p.y; }),
                      median([](const Float3& p) { return p.z; })};
  return {centre, std::sqrt(median([&](const Float3& p) { return dot(p - centre, p - centre); }))};
}

}  // namespace voxpix::ndt::detail
