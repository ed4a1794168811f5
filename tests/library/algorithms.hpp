#pragma once

#include <algorithm>
#include <cstring>

#include "library/inputs.hpp"

namespace voxpix::test {

/// An object of each algorithm, and inputs for them, for tests of what all four promise.
class AllAlgorithms {
 public:
  /// What a run gave, with room for it from the start.
  using Results = std::array<double, 8>;

  /// The inputs' size is in hundredths of the usual.
  static constexpr int kMaxPercent = 300;

  /// `scale` multiplies the usual number of points and of rows.
  explicit AllAlgorithms(const Execution& execution, int scale = 1)
      : adder(add::Parameters{{0.1F, 1e-40F, 3}}, execution),
        canny({100, 900}, execution),
        infrared({lcm::Method::mpcm, {3, 5, 7, 9}, 8}, execution),
        registration(yard_parameters(), execution),
        scale_(scale) {}

  void reserve(int percent) {
    adder.reserve(points(kAdded, percent));
    canny.reserve(kWidth, rows(percent));
    infrared.reserve(kWidth, rows(percent));
    registration.reserve(points(kTarget, percent), points(kSource, percent));
  }

  void set_stream(Stream stream) {
    adder.set_stream(stream);
    canny.set_stream(stream);
    infrared.set_stream(stream);
    registration.set_stream(stream);
  }

  /// It allocates only what the objects do.
  Results run(int percent = 100) {
    std::copy(original_.begin(), original_.end(), cloud_.begin());
    adder.apply(view_points(cloud_).slice(0, points(kAdded, percent)));
    std::uint64_t cloud_bits = 0;
    for (const auto& point : cloud_) {
      std::uint64_t xy = 0;
      std::memcpy(&xy, point.data(), sizeof xy);
      cloud_bits += xy;
    }

    const ImageView<const std::uint8_t> image{pixels_.data(), kWidth, rows(percent), kWidth};
    canny.detect(image, {edges_.data(), kWidth, image.height, kWidth});
    const lcm::Detection& found = infrared.detect(image).front();

    registration.set_target(view_points(target_).slice(0, points(kTarget, percent)));
    const ndt::Result result =
        registration.align(view_points(source_).slice(0, points(kSource, percent)));
    const auto whole = [](auto count) { return static_cast<double>(count); };
    return {whole(cloud_bits % 1'000'000'007),
            whole(std::count(edges_.begin(), edges_.begin() + image.pixels(), 255)),
            found.threshold,
            whole(found.targets.size()),
            whole(static_cast<int>(result.status)),
            result.score,
            result.pose(0, 3),
            result.covariance(0, 0)};
  }

  add::Adder adder;
  edge::Detector canny;
  lcm::Detector infrared;
  ndt::Registration registration;

 private:
  static constexpr int kAdded = 5000, kTarget = 1500, kSource = 600, kWidth = 130, kRows = 40;

  std::size_t points(int usual, int percent) const { return usual * scale_ * percent / 100; }
  int rows(int percent) const { return kRows * scale_ * percent / 100; }

  /// A colour whose bits are a signalling NaN, and a coordinate whose sum is denormal.
  static Points coloured(Points cloud) {
    const std::uint32_t colour = 0xff80ff01;
    for (auto& point : cloud) {
      point[1] = 0;
      std::memcpy(&point[3], &colour, sizeof colour);
    }
    return cloud;
  }

  int scale_;
  const Points original_ = coloured(yard(points(kAdded, kMaxPercent), 3));
  Points cloud_ = original_;
  const Points target_ = yard(points(kTarget, kMaxPercent), 1);
  const Points source_ = yard(points(kSource, kMaxPercent), 2, small_motion());
  const std::vector<std::uint8_t> pixels_ =
      random_values<std::uint8_t>(kWidth * rows(kMaxPercent), 256);
  std::vector<std::uint8_t> edges_ = pixels_;
};

}  // namespace voxpix::test
