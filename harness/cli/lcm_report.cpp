#include "cli/lcm_report.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "problems/csv.hpp"

namespace voxpix::cli {
namespace {

Json entry_of(const std::string& file, std::size_t page, const lcm::Detection& detection) {
  Json targets = Json::array();
  for (const lcm::Target& target : detection.targets) {
    targets.push_back({{"x", target.x},
                       {"y", target.y},
                       {"area", target.area},
                       {"peak", target.peak},
                       {"left", target.left},
                       {"top", target.top},
                       {"width", target.width},
                       {"height", target.height}});
  }
  return {{"file", file},
          {"page", std::max<std::size_t>(page, 1)},
          {"threshold", detection.threshold},
          {"targets", targets}};
}

void print_csv(const std::string& file, std::size_t page, const lcm::Detection& detection) {
  for (const lcm::Target& target : detection.targets) {
    std::cout << fmt::format("{},{},{},{},{},{},{},{},{},{},{}\n", harness::csv_text(file),
                             detection.threshold, target.x, target.y, target.area, target.peak,
                             target.left, target.top, target.width, target.height,
                             std::max<std::size_t>(page, 1));
  }
}

void print_text(const std::string& file, const lcm::Detection& detection) {
  const std::size_t count = detection.targets.size();
  std::cout << fmt::format("{}: {} target{} above {:.6g}\n", file, count, count == 1 ? "" : "s",
                           detection.threshold);
  for (const lcm::Target& target : detection.targets) {
    std::cout << fmt::format("  x {:7.1f}  y {:7.1f}  area {:5}  peak {:.6g}\n", target.x, target.y,
                             target.area, target.peak);
  }
}

}  // namespace

LcmReport::LcmReport(const LcmOptions& options) : json_(options.json), csv_(options.csv) {
  if (csv_) std::cout << "file,threshold,x,y,area,peak,left,top,width,height,page\n";
}

void LcmReport::add(const std::string& file, std::size_t page, const lcm::Detection& detection) {
  if (json_) {
    std::cout
        << (std::exchange(has_entries_, true) ? ",\n" : "[\n")
        << entry_of(file, page, detection).dump(-1, ' ', false, Json::error_handler_t::replace);
  } else if (csv_) {
    print_csv(file, page, detection);
  } else {
    print_text(page > 0 ? fmt::format("{}, page {}", file, page) : file, detection);
  }
}

void LcmReport::finish() const {
  if (json_) std::cout << (has_entries_ ? "\n]\n" : "[]\n");
}

}  // namespace voxpix::cli
