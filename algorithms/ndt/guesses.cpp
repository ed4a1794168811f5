#include <cmath>

#include <voxpix/error.hpp>
#include <voxpix/ndt_types.hpp>

#include "common/float_environment.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::ndt {

std::vector<Pose> guesses_around(const Pose& centre, double radius, double spacing, int headings) {
  const voxpix::detail::DefaultFloatEnvironment floats;
  detail::check_guess(centre);
  if (!(radius >= 0 && spacing > 0 && std::isfinite(spacing) && headings > 0)) {
    throw InvalidArgument(
        "a search needs a radius of 0 or more, and a spacing and headings above 0");
  }
  // Half a step more, so that the disc's rim is as near a guess as its middle is.
  const double reach = radius / spacing + 0.5;
  if (M_PI * (reach + 1) * (reach + 1) * headings > detail::kMaxGuesses) {
    throw InvalidArgument("the search needs over a million guesses; give it a smaller radius");
  }
  std::vector<Pose> guesses;
  const int steps = static_cast<int>(reach);
  for (int y = -steps; y <= steps; ++y) {
    for (int x = -steps; x <= steps; ++x) {
      for (int heading = 0; heading < headings && std::hypot(x, y) <= reach; ++heading) {
        Pose& guess = guesses.emplace_back(centre);
        guess.linear() =
            Eigen::AngleAxisd(2 * M_PI * heading / headings, Eigen::Vector3d::UnitZ()) *
            centre.linear();
        guess.translation() += spacing * Eigen::Vector3d(x, y, 0);
      }
    }
  }
  return guesses;
}

}  // namespace voxpix::ndt
