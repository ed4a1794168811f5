#include "cli/commands.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <voxpix/ndt_tracker.hpp>

#include "cli/ndt_shared.hpp"
#include "files/cloud.hpp"
#include "files/image.hpp"
#include "files/input_file.hpp"
#include "files/output.hpp"
#include "files/pose_file.hpp"
#include "measure/run/progress.hpp"
#include "ndt/following.hpp"
#include "problems/adapter.hpp"
#include "problems/problem.hpp"

namespace voxpix::cli {
namespace {

using Places = std::vector<std::array<double, 3>>;

std::string kitti_line(const Pose& pose) {
  const Eigen::Matrix<double, 3, 4, Eigen::RowMajor> rows = pose.affine();
  return fmt::format("{:.9f}\n", fmt::join(rows.data(), rows.data() + rows.size(), " "));
}

/// The time is the file's name if that is a time stamp, and else `index`.
std::string tum_line(const Pose& pose, const std::filesystem::path& scan, std::size_t index) {
  // Seconds since 1970 have 10 digits. Without a point, milli-, micro- or nanoseconds add three at
  // a time, unlike the 12, 14 or 17 digits of a date.
  constexpr std::size_t kSeconds = 10;
  std::string time = scan.stem();
  const bool has_point = time.find('.') == kSeconds;
  if (has_point) time.erase(kSeconds, 1);
  const bool is_stamp = time.size() >= kSeconds && (has_point || time.size() % 3 == 1) &&
                        time[0] != '0' && time.find_first_not_of("0123456789") == std::string::npos;
  time = is_stamp ? (time + "0").insert(kSeconds, ".") : std::to_string(index);
  const Eigen::Quaterniond turn(pose.linear());
  return fmt::format("{} {:.9f} {:.9f} {:.9f} {:.9f} {:.9f} {:.9f} {:.9f}\n", time, pose(0, 3),
                     pose(1, 3), pose(2, 3), turn.x(), turn.y(), turn.z(), turn.w());
}

/// From above: the map in grey, darker where more voxels stand on one another, and the path in red
/// from a green dot.
void write_path_picture(const std::filesystem::path& file, const Places& map, const Places& path,
                        double voxel_size) {
  constexpr double kPixels = 1200, kMarginVoxels = 40;
  // Around the path, since a map may be far larger than the part of it that was seen.
  Eigen::AlignedBox2d near, seen;
  for (const auto& [x, y, z] : path) seen.extend(Eigen::Vector2d(x, y));
  const Eigen::Vector2d margin = Eigen::Vector2d::Constant(kMarginVoxels * voxel_size);
  near = {seen.min() - margin, seen.max() + margin};
  for (const auto& [x, y, z] : map) {
    if (near.contains(Eigen::Vector2d(x, y))) seen.extend(Eigen::Vector2d(x, y));
  }
  const Eigen::Vector2d corner = seen.min().array() - 2 * voxel_size,
                        size = seen.sizes().array() + 4 * voxel_size;
  const double scale = kPixels / size.maxCoeff();
  cv::Mat1f shade(cvCeil(scale * size.y()), cvCeil(scale * size.x()), 255.0F);
  const auto pixel = [&](const std::array<double, 3>& place) {
    return cv::Point(cvRound(scale * (place[0] - corner.x())),
                     shade.rows - cvRound(scale * (place[1] - corner.y())));
  };
  const int side = std::max(1, cvRound(0.7 * scale * voxel_size));
  for (const auto& mean : map) {
    if (!near.contains(Eigen::Vector2d(mean[0], mean[1]))) continue;
    const cv::Rect square =
        cv::Rect(pixel(mean) - cv::Point(side / 2, side / 2), cv::Size(side, side)) &
        cv::Rect({}, shade.size());
    if (!square.empty()) shade(square) *= 0.85;
  }
  cv::Mat picture;
  shade.convertTo(picture, CV_8U);
  cv::cvtColor(picture, picture, cv::COLOR_GRAY2BGR);
  std::vector<cv::Point> line(path.size());
  std::transform(path.begin(), path.end(), line.begin(), pixel);
  cv::polylines(picture, line, false, {40, 40, 220}, 3, cv::LINE_AA);
  cv::circle(picture, line.front(), 7, {60, 160, 30}, cv::FILLED, cv::LINE_AA);
  const double bar = std::pow(10, std::floor(std::log10(size.x() / 3)));
  const cv::Point left(15, picture.rows - 15);
  cv::line(picture, left, left + cv::Point(cvRound(scale * bar), 0), {0, 0, 0}, 2);
  cv::putText(picture, fmt::format("{:g} m", bar), left - cv::Point(0, 8), cv::FONT_HERSHEY_SIMPLEX,
              0.6, {0, 0, 0}, 1, cv::LINE_AA);
  datasets::write_image(file, picture);
}

namespace fs = std::filesystem;

std::vector<fs::path> plan_scans(const TrackOptions& options) {
  std::vector<fs::path> scans;
  for (const std::string& each : options.scans) {
    if (!fs::exists(each)) throw InvalidArgument(each + ": there is no such file or folder");
    for (fs::path& scan : datasets::list_clouds(each)) scans.push_back(std::move(scan));
  }
  if (!options.picture.empty()) datasets::check_image_output(options.picture);
  if (!options.save_map.empty() && datasets::extension_of(options.save_map) != ".ndt") {
    throw InvalidArgument(options.save_map +
                          ": a map's name must end in .ndt, or --map would not open it");
  }
  std::vector<fs::path> inputs = scans;
  inputs.insert(inputs.end(), {options.map, options.guess});
  std::vector<fs::path> outputs;
  for (const std::string& output : {options.output, options.save_map, options.picture}) {
    if (output.empty()) continue;
    datasets::check_output(output);
    if (!options.overwrite_input) datasets::refuse_overwriting(output, inputs);
    const fs::path whole = fs::weakly_canonical(fs::absolute(output));
    if (std::count(outputs.begin(), outputs.end(), whole) != 0)
      throw InvalidArgument(output + ": it is named for two outputs");
    outputs.push_back(whole);
  }
  return scans;
}

ndt::Map read_map(const TrackOptions& options, const ndt::Parameters& parameters,
                  const Execution& execution) {
  if (datasets::extension_of(options.map) == ".ndt") {
    if (!options.voxel_sizes.empty())
      throw InvalidArgument("--voxel: a .ndt map has its own sizes");
    return ndt::Map::load(options.map, execution);
  }
  const datasets::Cloud cloud = datasets::read_cloud(options.map, options.reading);
  ndt::Map map(parameters, execution);
  map.insert(cloud.view(), LocalFrame{cloud.origin}.to_world(Pose::Identity()));
  return map;
}

ndt::Tracker make_tracker(const TrackOptions& options) {
  const harness::Problem problem = harness::track_problem();
  const Execution execution = *harness::public_execution(
      harness::find_variant(problem.variants, options.variant).entry, options.execution);
  ndt::TrackerParameters parameters{{}, options.leaf, options.radius};
  if (!options.voxel_sizes.empty()) parameters.registration = parameters_with(options.voxel_sizes);
  if (options.map.empty()) {
    if (!options.radius && !(options.save_map + options.picture).empty())
      parameters.radius = INFINITY;
    return ndt::Tracker(parameters, execution);
  }
  auto map = std::make_shared<const ndt::Map>(
      read_map(options, parameters.registration.value_or(ndt::Parameters()), execution));
  return ndt::Tracker(std::move(map), parameters);
}

/// A corridor leaves a pose open although nearly all of the scan fits. A wrong place does so
/// because little but the ground fits.
bool is_placed(const ndt::Result& result) {
  constexpr double kMinMatchedShare = 0.65;
  return result.converged() ||
         (result.status == ndt::Status::degenerate && result.matched_share > kMinMatchedShare &&
          !ndt::detail::rests_on_one_plane(result));
}

/// A map, and the run of scans during which the tracker had it.
struct Stretch {
  std::shared_ptr<const ndt::Map> map;
  std::size_t first = 0, last = 0, placed = 0;
};

/// Follows the scans one at a time, and keeps of each only its position.
class Drive {
 public:
  explicit Drive(const TrackOptions& options)
      : options_(options), scans_(plan_scans(options)), tracker_(make_tracker(options)) {
    if (!options.guess.empty()) guess_ = datasets::read_pose(options.guess);
  }

  void follow(std::ostream* trajectory) {
    harness::Progress progress(scans_.size());
    for (const fs::path& scan : scans_) {
      const std::size_t index = path_.size(), filled = 20 * index / scans_.size();
      progress.show(fmt::format("[{:<20}] {} of {}{}", std::string(filled, '#'), index + 1,
                                scans_.size(), search_radius_ ? ", searching the map" : ""));
      const ndt::Result result = track(scan, progress);
      progress.advance();
      path_.push_back({result.pose(0, 3), result.pose(1, 3), result.pose(2, 3)});
      count(result, index, progress);
      if (trajectory == &std::cout || options_.json) progress.clear();
      if (trajectory != nullptr) {
        *trajectory << (options_.format == "tum" ? tum_line(result.pose, scan, index)
                                                 : kitti_line(result.pose));
      }
      if (options_.json) std::cout << (index == 0 ? "[\n" : ",\n") << entry_for(scan, result);
    }
    if (options_.json) std::cout << "\n]\n";
  }

  ExitStatus finish() {
    std::vector<std::string> counts;
    counts.reserve(statuses_.size());
    for (const auto& [status, count] : statuses_)
      counts.push_back(fmt::format("{} {}", count, to_string(status)));
    std::cerr << fmt::format("{} scan{}: {}\n", scans_.size(), scans_.size() == 1 ? "" : "s",
                             fmt::join(counts, ", "));
    const bool is_followed = 2 * placed_ > scans_.size();
    if (!is_followed && statuses_.count(ndt::Status::no_valid_voxel) != 0)
      std::cerr << "voxpix: " << kTooFewVoxels << '\n';
    const std::size_t barely_fitting =
        statuses_[ndt::Status::converged] + statuses_[ndt::Status::degenerate] - placed_;
    if (barely_fitting > 0) {
      std::cerr << fmt::format(
          "voxpix: in {} of the degenerate scans little but the ground fits, so they are not "
          "placed\n",
          barely_fitting);
    }
    if (best_.map) {
      write_map();
    } else {
      std::cerr << "voxpix: no scan has enough points, once thinned, to start a map. Scans must be "
                   "in the sensor's frame, and much larger than a voxel.\n";
    }
    if (has_failed_) return ExitStatus::bad_input;
    return is_followed ? ExitStatus::success : ExitStatus::negative;
  }

 private:
  void count(const ndt::Result& result, std::size_t index, const harness::Progress& progress) {
    ++statuses_[result.status];
    if (tracker_.map() != present_.map) {
      if (present_.map) {
        progress.clear();
        std::cerr << fmt::format("voxpix: {}: the track was lost, so a new map starts here\n",
                                 scans_[index].string());
      }
      present_ = {tracker_.map(), index};
    }
    present_.last = index;
    if (is_placed(result)) {
      ++placed_;
      ++present_.placed;
      search_radius_.reset();
    }
    if (present_.placed >= best_.placed) best_ = present_;
  }

  void write_map() const {
    if ((options_.save_map + options_.picture).empty()) return;
    if (best_.placed < placed_) {
      std::cerr << fmt::format("voxpix: the map with the most scans is kept, that of {} to {}\n",
                               scans_[best_.first].string(), scans_[best_.last].string());
    }
    if (!options_.save_map.empty()) best_.map->save(options_.save_map);
    if (!options_.picture.empty())
      write_path_picture(options_.picture, best_.map->means(), path_,
                         best_.map->parameters().voxel_sizes.back());
  }

  /// A file that cannot be read counts as an empty scan, so the trajectory keeps its line.
  ndt::Result track(const fs::path& file, const harness::Progress& progress) {
    datasets::Cloud cloud;
    try {
      cloud = datasets::read_cloud(
          file, {options_.reading.bin_floats, {{0, 0, 0}}, options_.reading.columns});
    } catch (const InvalidArgument& error) {
      progress.clear();
      std::cerr << "voxpix: " << error.what() << '\n';
      has_failed_ = true;
    }
    const bool deskews = !options_.ignores_times && !cloud.phases.empty();
    return tracker_.track({cloud.view(), deskews ? cloud.phases.data() : nullptr},
                          std::exchange(guess_, {}), search_radius_);
  }

  static std::string entry_for(const fs::path& scan, const ndt::Result& result) {
    const Json entry = {{"file", scan.string()},
                        {"status", to_string(result.status)},
                        {"pose", rows_of(result.pose.matrix())},
                        {"covariance", rows_of(result.covariance)},
                        {"weak_directions", rows_of(result.weak_directions.transpose())},
                        {"agreement", result.agreement},
                        {"iterations", result.iterations}};
    return harness::json_text(entry);
  }

  const TrackOptions& options_;
  std::vector<fs::path> scans_;
  ndt::Tracker tracker_;
  std::optional<Pose> guess_;
  std::optional<double> search_radius_ = options_.search_radius;
  Places path_;
  std::map<ndt::Status, std::size_t> statuses_;
  std::size_t placed_ = 0;
  Stretch present_, best_;
  bool has_failed_ = false;
};

}  // namespace

ExitStatus run_track(const TrackOptions& options) {
  Drive drive(options);
  if (options.output.empty()) {
    drive.follow(options.json ? nullptr : &std::cout);
  } else {
    std::ostringstream trajectory;
    drive.follow(&trajectory);
    datasets::write_whole(options.output, trajectory.str());
  }
  return drive.finish();
}

}  // namespace voxpix::cli
