#include <algorithm>

#include "files/formats/formats.hpp"
#include "files/text.hpp"

namespace voxpix::datasets {
namespace {

constexpr int kKittiFloats = 4;
constexpr std::size_t kSampleBytes = 1 << 16;

/// The share of finite floats above `limit`, among those that lie `stride` bytes apart.
double share_above(float limit, const std::string& sample, std::size_t stride) {
  const std::size_t count = sample.size() / stride;
  double above = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const float magnitude = std::abs(load<float>(&sample[index * stride]));
    above += std::isfinite(magnitude) && magnitude > limit ? 1 : 0;
  }
  return count == 0 ? 0 : above / count;
}

/// The file has no header, so only its values can show that it is something else.
void require_coordinates(const std::string& sample) {
  constexpr float kAbsurd = 1e20F;  // past a timestamp in nanoseconds
  const auto is_text = [](unsigned char c) { return c <= '~' && (c >= ' ' || std::isspace(c)); };
  if (sample.size() >= 32 && std::all_of(sample.begin(), sample.begin() + 32, is_text)) {
    refuse("it starts with text, not with floats");
  }
  if (share_above(kAbsurd, sample, sizeof(float)) > 0.1) {
    refuse("its bytes are not coordinates as 32-bit floats");
  }
}

/// The low half of a double, read as a float, is often huge, and x and z never are.
void require_no_doubles(const std::string& sample) {
  if (share_above(1e12F, sample, sizeof(double)) > 0.125) {
    refuse(
        "it holds 64-bit floats, or a column of timestamps; save it with 32-bit ones, or count "
        "the columns with --bin-floats");
  }
}

/// Each value's place among all, from 0 to 1. Equal values share one.
std::vector<double> ranks_of(const std::vector<float>& values) {
  std::vector<float> sorted = values;
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> ranks;
  ranks.reserve(values.size());
  for (const float value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back(0.5 * ((first - sorted.begin()) + (last - sorted.begin())) / sorted.size());
  }
  return ranks;
}

/// How unlike the columns are, from 0 to 1, if a row has `floats` of the ranks.
double contrast_of_columns(const std::vector<double>& ranks, std::size_t floats) {
  const std::size_t rows = ranks.size() / floats;
  double variance = 0;
  for (std::size_t column = 0; column < floats; ++column) {
    double mean = 0;
    for (std::size_t row = 0; row < rows; ++row) mean += ranks[row * floats + column] / rows;
    variance += (mean - 0.5) * (mean - 0.5) / floats;
  }
  return 12 * variance;
}

/// In rows of `floats`, how closely the second four follow the first four along any axis, up to 1.
double likeness_of_neighbours(const std::vector<double>& ranks, int floats) {
  const Eigen::Map<const Eigen::MatrixXd> points(ranks.data(), floats, ranks.size() / floats);
  const auto varied = [&](int row) -> Eigen::VectorXd {
    return (points.row(row).array() - points.row(row).mean()).matrix().normalized();
  };
  const auto along = [&](int axis) { return varied(axis).dot(varied(4 + axis)); };
  return std::max({along(0), along(1), along(2)});
}

/// A scan's columns differ in their sign or size, in whatever order its points come. Read at
/// another stride, each is the same mixture.
void require_kitti_stride(const std::string& sample, std::uint64_t file_bytes) {
  constexpr std::size_t kMinValues = 400;  // so that chance gives far less than kPlain
  constexpr int kMaxFloats = 64;
  constexpr double kPlain = 0.05;
  std::vector<float> values(sample.size() / sizeof(float));
  if (values.size() < kMinValues) return;
  std::memcpy(values.data(), sample.data(), values.size() * sizeof(float));
  for (float& value : values) value = std::isnan(value) ? 0 : value;
  const std::vector<double> by_value = ranks_of(values);
  for (float& value : values) value = std::abs(value);
  const std::vector<double> by_size = ranks_of(values);
  const auto contrast = [&](std::size_t floats) {
    return (contrast_of_columns(by_value, floats) + contrast_of_columns(by_size, floats)) / 2;
  };
  const double of_kitti = contrast(kKittiFloats);
  int likeliest = 0;
  double best = 0;
  for (int other = 3; other <= std::min<int>(kMaxFloats, values.size() / 40); ++other) {
    if (other == kKittiFloats || file_bytes % (other * sizeof(float)) != 0) continue;
    double margin = kPlain;
    if (other % kKittiFloats == 0) {
      // These may also be several points: of a grid, or of a lidar whose beams take turns.
      const double likeness = likeness_of_neighbours(by_value, other);
      if (likeness > 0.9999) continue;
      margin = likeness > 0.5 ? 3 * kPlain * other / 8 : 2.0 * other / values.size();
    }
    const double own = contrast(other);
    // The period of a grid's points shows more at a multiple of four floats, and a point's own does
    // not.
    if (own > std::max(1.15 * of_kitti + margin, 1.1 * best + kPlain) &&
        own > 0.7 * contrast(kKittiFloats * other)) {
      likeliest = other;
      best = own;
    }
  }
  if (likeliest != 0) {
    refuse("it looks like {} floats a point, not KITTI's 4; say which with --bin-floats",
           likeliest);
  }
}

}  // namespace

CloudTable read_bin(const InputFile& file, int floats) {
  CloudTable table;
  const Words names = {"x", "y", "z", "intensity"};
  for (int index = 0; index < std::max(3, floats == 0 ? kKittiFloats : floats); ++index) {
    table.add_field(index < 4 ? std::string(names[index]) : fmt::format("column_{}", index + 1),
                    ScalarType::of<float>());
  }
  check_point_count(file.size() / table.stride);
  const std::string sample = file.text(0, kSampleBytes);
  require_coordinates(sample);
  if (floats == 0) require_no_doubles(sample);
  if (floats == 0) require_kitti_stride(sample, file.size());
  if (file.size() % table.stride != 0) {
    refuse(
        "its {} bytes are no whole number of {}-float points: it is cut short, or needs "
        "another --bin-floats",
        file.size(), table.fields.size());
  }
  table.data.resize(file.size());
  file.read(0, table.data.data(), table.data.size());
  return table;
}

void write_bin(std::ostream& file, const CloudTable& table, int floats) {
  constexpr double kMaxRounding = 5e-4;
  std::vector<Field> values = {table.axis(0), table.axis(1), table.axis(2)};
  for (const Field& field : table.plain_fields()) {
    const auto is_field = [&](const Field& axis) { return axis.offset == field.offset; };
    if (std::any_of(values.begin(), values.begin() + 3, is_field)) continue;
    for (std::size_t index = 0; index < field.count; ++index) {
      values.push_back({field.name, field.type, 1, field.offset + index * field.type.size});
    }
  }
  std::vector<float> row(floats == 0 ? kKittiFloats : floats);
  if (values.size() > row.size()) {
    refuse("a point has {0} values, not {1}; write a .pcd, or pass --bin-floats {0}", values.size(),
           row.size());
  }
  std::vector<bool> is_fine(values.size());
  std::transform(values.begin(), values.end(), is_fine.begin(),
                 [](const Field& field) { return is_time_or_degrees(field.name); });
  for (std::size_t index = 0; index < table.size(); ++index) {
    for (std::size_t column = 0; column < values.size(); ++column) {
      const Field& field = values[column];
      const char* from = table.point(index) + field.offset;
      const double value = load_double(from, field.type);
      row[column] = field.type.is<float>() ? load<float>(from) : static_cast<float>(value);
      if (is_fine[column] ? !float_keeps_digits(value)
                          : std::abs(row[column] - value) > kMaxRounding) {
        refuse("its floats cannot hold {} of field {}; write a .pcd", value, excerpt(field.name));
      }
    }
    file.write(reinterpret_cast<const char*>(row.data()), row.size() * sizeof(float));
  }
}

}  // namespace voxpix::datasets
