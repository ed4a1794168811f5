#include "measure/checks/sanitizer_log.hpp"

#include <algorithm>
#include <cstdio>
#include <regex>
#include <sstream>

namespace voxpix::harness {
namespace {

const std::string kMargin = "========= ";

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }
bool starts(const std::string& text, const char* part) { return text.rfind(part, 0) == 0; }

/// A heading and the indented lines under it.
struct Report {
  std::string heading;
  std::vector<std::string> details;
};

struct Log {
  std::vector<Report> reports;
  std::optional<long> errors;  // with warnings; nothing without a summary
  std::string program_output;
};

std::optional<long> summary_count(const std::string& line) {
  long errors = 0;
  long warnings = 0;
  if (std::sscanf(line.c_str(), "ERROR SUMMARY: %ld", &errors) == 1 ||
      std::sscanf(line.c_str(), "RACECHECK SUMMARY: %*d %*s displayed (%ld %*s %ld", &errors,
                  &warnings) == 2) {
    return errors + warnings;
  }
  return std::nullopt;
}

Log parse(const std::string& text) {
  Log log;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (!starts(line, "=========")) log.program_output += line + "\n";
    const std::size_t start = line.find_first_not_of(' ', kMargin.size());
    if (!starts(line, kMargin.c_str()) || start == std::string::npos) continue;
    line.erase(0, start);
    if (const auto count = summary_count(line)) {
      log.errors = std::max(log.errors.value_or(0), *count);  // a second counts those not printed
    } else if (start == kMargin.size()) {
      log.reports.push_back({line, {}});
    } else if (!log.reports.empty()) {
      log.reports.back().details.push_back(line);
    }
  }
  return log;
}

/// A library's kernel names our types among its arguments, and ours may name a library's.
std::string without_arguments(const std::string& code) {
  std::string bare;
  int depth = 0;
  for (const char character : code) {
    if (character == '<' || character == '(') ++depth;
    if (depth == 0) bare += character;
    if ((character == '>' || character == ')') && depth > 0) --depth;
  }
  return bare;
}

/// The function that a place names. CUDA 12 began by printing `0x70 in FILE:9:FUNCTION`, and later
/// changed to `FUNCTION+0x70 in FILE:9`.
std::string function_in(const std::string& place) {
  static const std::regex before("^ *(0x[0-9a-f]+ in )?([^:]*:[0-9]+:)?");
  static const std::regex after(R"((\+0x| in | ?\[).*)");
  return std::regex_replace(std::regex_replace(place, before, ""), after, "");
}

/// CUDA 13 leaves its own insides out of a backtrace, and CUDA 12 does not. PCL's containers only
/// copy what we put in them.
bool only_passes_a_copy_on(const std::string& function) {
  return function.empty() || starts(function, "cuda") || starts(function, "cuMem") ||
         starts(function, "libcudart") || starts(function, "__cudart") ||
         has(function, "DeviceMemory");
}

/// The code at fault, if any: "at …" under the heading, or in it for a race.
std::string place_of(const Report& report) {
  const std::size_t access = report.heading.find(" access at ");
  if (has(report.heading, "Race reported") && access != std::string::npos) {
    return without_arguments(report.heading.substr(access + 11));
  }
  for (const std::string& line : report.details) {
    if (starts(line, "at ")) return without_arguments(line.substr(3));
    if (!starts(report.heading, "Host API") || !starts(line, "Host Frame:")) continue;
    // For a copy, whoever called CUDA.
    std::string function = function_in(without_arguments(line.substr(11)));
    if (!only_passes_a_copy_on(function)) return function;
  }
  return "";
}

/// It is ours unless the code at fault is plainly another's.
std::string owner_of(const Report& report, const std::string& place) {
  const std::string function = function_in(place);
  if (function.empty() || has(function, "voxpix")) return "voxpix";
  if (has(function, "pcl::")) return "pcl";
  if (has(function, "cub::") || has(function, "thrust::")) return "nvidia";
  const bool through_npp = std::any_of(report.details.begin(), report.details.end(),
                                       [](const std::string& line) { return has(line, "libnpp"); });
  return through_npp ? "nvidia" : "voxpix";
}

std::vector<Finding> findings_in(const Log& log) {
  std::vector<Finding> findings;
  for (const Report& report : log.reports) {
    if (report.details.empty()) continue;  // a banner, a summary or a note
    const std::string place = place_of(report);
    findings.push_back({without_arguments(report.heading), place, owner_of(report, place)});
  }
  return findings;
}

}  // namespace

SanitizerVerdict judge_sanitizer(const std::string& text, const std::optional<Ending>& ending) {
  if (!ending) return {"timed_out"};
  if (ending->code == Process::kNotFound && text.empty()) return {"no_sanitizer"};
  const Log log = parse(text);
  const std::vector<Finding> findings = findings_in(log);
  const long errors = log.errors.value_or(0);
  const std::string words = last_line(log.program_output.empty() ? text : log.program_output);
  const std::string reason = ending->text() + (log.errors ? ": " : ", no summary: ") + words;

  if (findings.empty()) {
    if (log.errors == 0 && ending->code == 0 && ending->signal == 0) return {"clean"};
    return {"failed", reason, errors};
  }
  const bool succeeded =
      ending->signal == 0 && log.errors && (ending->code == 0 || ending->code == kFindingsExitCode);
  const auto theirs = std::count_if(findings.begin(), findings.end(),
                                    [](const Finding& each) { return each.owner != "voxpix"; });
  // Errors past the print limit are anyone's.
  const bool all_theirs = theirs >= std::max<long>(errors, findings.size());
  return {succeeded && all_theirs ? "theirs" : "findings", succeeded ? "" : reason, errors,
          findings};
}

}  // namespace voxpix::harness
