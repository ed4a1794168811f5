#include <memory>
#include <string>
#include <utility>

#include <CLI/CLI.hpp>

#include <voxpix/error.hpp>

#include "cli/commands.hpp"
#include "common/checks.hpp"
#include "files/cloud.hpp"
#include "files/cloud_table.hpp"
#include "problems/lcm/variants.hpp"
#include "runner/machine/gpu.hpp"

// CLI11 is slow to compile, so only this file includes it.
namespace voxpix::cli {
namespace {

/// Adds a subcommand which, when named, sets `chosen` to `run` on the returned options.
template <class Options>
std::pair<CLI::App*, Options*> declare_command(CLI::App& app, Command& chosen,
                                               const std::string& name, const std::string& purpose,
                                               ExitStatus (*run)(const Options&)) {
  auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand(name, purpose);
  command->callback([&chosen, options, run] { chosen = [options, run] { return run(*options); }; });
  return {command, options.get()};
}

/// CLI::Range lets "nan" through.
CLI::Validator within(double min, double max) {
  const std::string range = detail::number_text(min) + " to " + detail::number_text(max);
  const auto complain = [=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= min && value <= max ? "" : "expected a number from " + range;
  };
  return {complain, range};
}

void declare_json(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print one JSON value and nothing else");
}

void declare_algorithm_flags(CLI::App& command, AlgorithmOptions& options) {
  command.add_option("--variant", options.variant,
                     "One that `voxpix list` shows; cuda with a GPU, cpu without");
  command.add_option("--threads", options.execution.threads, "CPU threads; 0 for all");
  command.add_option("--block", options.execution.block, "GPU threads a block; 0 for the default");
  command.add_option("--device", options.execution.device, "The GPU, as CUDA numbers them");
  declare_json(command, options.json);
  command.add_flag("--overwrite-input", options.overwrite_input, "Let an output replace an input");
  command.parse_complete_callback([&options] {
    detail::check_execution(options.execution);
    if (options.execution.device >= 0) harness::gpu::select(options.execution.device);
  });
}

/// For every command that reads clouds.
void declare_cloud_flags(CLI::App& command, datasets::CloudOptions& options) {
  command
      .add_option("--bin-floats", options.bin_floats, "Floats a point in a .bin cloud; KITTI has 4")
      ->check(CLI::Range(3, 64));
  const auto set_columns = [&options](const std::vector<int>& from_one) {
    const int x = from_one[0], y = from_one[1], z = from_one[2];
    if (x == y || y == z || x == z)
      throw CLI::ValidationError("--columns must be three different ones");
    options.columns = datasets::Axes{x - 1U, y - 1U, z - 1U};
  };
  command
      .add_option_function<std::vector<int>>("--columns", set_columns,
                                             "Of x, y and z in a text cloud, from 1, as in 2,3,4")
      ->delimiter(',')
      ->expected(3)
      ->allow_extra_args(false)
      ->check(CLI::Range(1, static_cast<int>(datasets::kMaxValues)));
}

void declare_info(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "info", "Show how a cloud or an image is read", run_info);
  command->add_option("FILE", options->file, "A cloud or an image")->required();
  declare_cloud_flags(*command, options->reading);
  declare_json(*command, options->json);
}

void declare_add(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "add", "Add an offset to every point of a cloud", run_add);
  command->add_option("CLOUD", options->cloud, "The cloud to read")->required();
  command->add_option("-o,--output", options->output, "The cloud to write")->required();
  command->add_option("--offset", options->offset, "X,Y,Z")->capture_default_str();
  declare_cloud_flags(*command, options->reading);
  declare_algorithm_flags(*command, *options);
}

void declare_ndt(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "ndt", "Find the pose that lays one scan on another", run_ndt);
  command->add_option("TARGET", options->target, "The cloud that stays")->required();
  command->add_option("SOURCE", options->source, "The cloud that moves")->required();
  command->add_option("-o,--output", options->output, "Write the aligned source, if it converged");
  command->add_option("--voxel", options->voxel_sizes, "Sizes in metres, coarse to fine [6,2,1]")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_option("--guess", options->guess, "A pose file to start from");
  command->add_option("--downsample", options->downsample,
                      "Keep one point in each cube of this side, in metres; 0 keeps all [a 20th of "
                      "the finest voxel]");
  command->add_option("--neighbours", options->neighbours, "own, faces or radius")
      ->capture_default_str();
  command->add_option("--max-iterations", options->max_iterations, "Over all sizes [100]")
      ->check(CLI::Range(1, 10000));
  command
      ->add_option("--search", options->search_radius,
                   "Try every heading, everywhere within this many metres of the guess")
      ->check(within(0, 1e6));
  declare_cloud_flags(*command, options->reading);
  declare_algorithm_flags(*command, *options);
}

void declare_track(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "track", "Follow a lidar from scan to scan", run_track);
  command->add_option("SCAN", options->scans, "Clouds in the sensor's frame, or a folder of them")
      ->required();
  command->add_option("-o,--output", options->output,
                      "Write the trajectory here, and do not print it");
  command->add_option("--format", options->format, "Of the trajectory")
      ->transform(CLI::IsMember({"kitti", "tum"}, CLI::ignore_case))
      ->capture_default_str();
  command->add_option("--map", options->map,
                      "Localise in this cloud or .ndt file, and leave it as it is");
  command->add_option("--guess", options->guess, "A pose file for the first scan");
  command
      ->add_option(
          "--search", options->search_radius,
          "For the first pose in a map, try every heading, everywhere within this many metres")
      ->check(within(0, 1e6))
      ->needs("--map");
  command->add_option("--save-map", options->save_map, "Write the map as a .ndt file");
  command->add_option("--picture", options->picture, "Draw the path over the map, from above");
  command
      ->add_option("--voxel", options->voxel_sizes,
                   "Sizes in metres, coarse to fine [from the scans]")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      ->add_option("--downsample", options->leaf,
                   "Keep one point in each cube of this side [from the scans]")
      ->check(within(1e-6, 1e6));
  command
      ->add_option(
          "--radius", options->radius,
          "Forget what is further than this [100 voxels; nothing for --save-map or --picture]")
      ->check(CLI::PositiveNumber)
      ->excludes("--map");
  command->add_flag("--no-deskew", options->ignores_times,
                    "Ignore the points' times, if the motion is already undone");
  declare_cloud_flags(*command, options->reading);
  declare_algorithm_flags(*command, *options);
}

void declare_edge(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "edge", "Find Sobel edges, as cv::Canny does", run_edge);
  edge::Parameters& parameters = options->parameters;
  command->add_option("IMAGE", options->image, "An image of 8 or 16 bits, or a folder of them")
      ->required();
  command
      ->add_option("-o,--output", options->output,
                   "The edges, white on black; a folder for a folder")
      ->required();
  command->add_option("--low", parameters.low, "The gradient that an edge must exceed")
      ->capture_default_str();
  command->add_option("--high", parameters.high,
                      "Keep only edges connected to a pixel above this; defaults to --low");
  command->add_flag_callback(
      "--l2", [&parameters] { parameters.norm = edge::Norm::l2; },
      "Measure gradients by their length, not by |gx| + |gy|");
  command->add_flag("--colour,--color", options->colour,
                    "Take each pixel's strongest channel, and not its grey");
  command->add_option("--blur", parameters.blur, "First smooth by a Gaussian of 3, 5 or 7 pixels");
  command->add_option("--magnitude", options->magnitude,
                      "A picture of the gradient's magnitude, the largest white");
  command->add_option("--direction", options->direction,
                      "A picture of its direction: 0, 45, 90 or 135 degrees, as grey levels");
  command->add_option("--dx", options->dx,
                      "The signed gradient along x: its values to a .tif, or else a picture");
  command->add_option("--dy", options->dy, "The same along y");
  declare_algorithm_flags(*command, *options);
}

void declare_lcm(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "lcm", "Find small targets in infrared frames", run_lcm);
  lcm::Parameters& parameters = options->parameters;
  const auto default_k = [](lcm::Method method) {
    return detail::number_text(lcm::default_k(method));
  };
  command->add_option("IMAGE", options->images, "Images, or folders of them")->required();
  command
      ->add_option_function<std::string>(
          "--method",
          [&parameters](const std::string& name) { parameters.method = lcm::method_named(name); },
          "The contrast measure; cfar by default")
      ->transform(CLI::IsMember({"cfar", "lcm", "mpcm"}, CLI::ignore_case));
  command->add_option("-k", parameters.k,
                      "The threshold: by default " + default_k(lcm::Method::cfar) +
                          " times the clutter for cfar, and the mean + " +
                          default_k(lcm::Method::lcm) + " sigma for lcm or " +
                          default_k(lcm::Method::mpcm) + " for mpcm");
  command
      ->add_option("--sizes,--cells", parameters.cell_sizes,
                   "For lcm and mpcm: odd cell sizes, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->capture_default_str();
  command->add_option("--mask", options->mask, "Write the mask here; a folder for several frames");
  command->add_option("--map", options->map,
                      "Write the contrast map: its values to a .tif, or else a picture");
  command->add_option("-o,--output", options->marked,
                      "Write the frame with its targets boxed; a folder for several frames");
  declare_algorithm_flags(*command, *options);
  command->add_flag("--csv", options->csv, "Print a CSV row for each target")->excludes("--json");
}

void declare_names(CLI::App& command, const std::string& kind, harness::Names& names) {
  command
      .add_option("--" + kind, names, "Keep only these, with commas between; * matches any text")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void declare_selection(CLI::App& command, RunOptions& options, const std::string& sweep_help) {
  command.add_option("sweep", options.sweep_file, sweep_help);
  declare_names(command, "case", options.selection.cases);
  declare_names(command, "input", options.selection.inputs);
  declare_names(command, "problem", options.selection.problems);
  declare_names(command, "variant", options.selection.variants);
}

void declare_plugins(CLI::App& command, RunOptions& options) {
  command
      .add_option("--plugin", options.selection.plugins,
                  "Your own variant, as a .py or .so file; may be repeated")
      ->allow_extra_args(false);
}

CLI::Option* declare_folder(CLI::App& command, RunOptions& options) {
  return command.add_option("-o,--output", options.folder, "The run folder");
}

void declare_listings(CLI::App& app, Command& chosen) {
  const auto [list, listed] = declare_command(
      app, chosen, "list", "Show the problems, their axes, and which variants run here", run_list);
  list->add_option("problem", listed->problems, "Only these");
  declare_json(*list, listed->json);

  const auto [doctor, asked] =
      declare_command(app, chosen, "doctor",
                      "Say what this build and machine have, and how to get the rest", run_doctor);
  doctor->add_flag("--require-gpu", asked->require_gpu, "Exit with status 3 without a usable GPU");
  declare_json(*doctor, asked->json);
}

void declare_sweep(CLI::App& app, Command& chosen) {
  const auto [sweep, options] =
      declare_command(app, chosen, "sweep",
                      "Time and verify what a sweep file names, or resume doing so", run_sweep);
  declare_selection(*sweep, *options, "The sweep file");
  sweep->get_option("sweep")->required();
  declare_names(*sweep, "scope", options->selection.scopes);
  declare_plugins(*sweep, *options);
  declare_folder(*sweep, *options);
  sweep->add_option("--repeats", options->overrides.repeats, "Processes that measure each point")
      ->check(within(1, 100));
  sweep->add_option("--budget", options->overrides.budget_s, "Seconds for a point's samples")
      ->check(within(1e-3, 3600));
  sweep->add_flag("--energy", options->overrides.energy,
                  "Also measure the GPU's energy, for 5 seconds a point");
  sweep->add_option("--max-minutes", options->max_minutes, "Start no further input after this")
      ->check(within(0.0, 1e6));
  sweep->add_option("--shard", options->shard, "I/N: every Nth input, from the Ith (0 to N-1)");
  sweep->add_flag("--dry-run", options->dry_run,
                  "Check the file and any run folder, and list the points");
  sweep->add_flag("--list-plugins", options->lists_plugins, "Only print its plug-ins' paths");

  const auto [summarise, run] =
      declare_command(app, chosen, "summarise",
                      "Write a run folder's summary.csv and benchmark.json again", run_summarise);
  summarise->add_option("folder", run->folder, "The run folder")->required();

  const auto [worker, served] = declare_command(app, chosen, "worker", "", run_worker);
  worker->group("")->add_option("library", served->library);  // a command without a group is hidden
}

void declare_checks(CLI::App& app, Command& chosen) {
  const auto [check, checked] = declare_command(
      app, chosen, "check", "Run every variant against the reference on awkward inputs", run_check);
  declare_selection(*check, *checked, "Use this sweep file's inputs instead");
  declare_plugins(*check, *checked);
  check->add_flag("--for-sanitizer", checked->for_sanitizer,
                  "Fewer runs, and no guard bytes that would hide an overrun");

  const auto [sanitize, options] = declare_command(
      app, chosen, "sanitize", "Run every GPU variant under compute-sanitizer", run_sanitize);
  declare_selection(*sanitize, *options, "Also run memcheck on this sweep file's inputs");
  declare_names(*sanitize, "tool", options->tools);
  declare_plugins(*sanitize, *options);
  declare_folder(*sanitize, *options)->required();
  sanitize->add_option("--sanitizer", options->sanitizer.program, "The compute-sanitizer program");
  sanitize->add_flag("--resume", options->sanitizer.resume, "Skip the jobs that have passed there");
  sanitize->add_option("--jobs", options->sanitizer.parallel_jobs, "How many to run at once")
      ->check(within(1, 64));
  sanitize->add_option("--timeout", options->sanitizer.timeout_s, "Seconds for each job")
      ->check(within(0.1, 86400));

  const auto [soak, soaked] = declare_command(
      app, chosen, "soak", "Show that memory stays flat over many frames", run_soak);
  declare_selection(*soak, *soaked, "Use this sweep file's inputs instead of a small one");
  declare_folder(*soak, *soaked)->required();
  soak->add_option("--frames", soaked->frames, "10,000 by default")->check(within(10, 10'000'000));
}

}  // namespace

Command parse_command(int argc, char** argv) {
  CLI::App app("Fast, verified perception kernels and their benchmark", "voxpix");
  app.set_version_flag("--version", VOXPIX_VERSION);
  app.require_subcommand(0, 1);
  Command chosen;
  declare_info(app, chosen);
  declare_add(app, chosen);
  declare_ndt(app, chosen);
  declare_track(app, chosen);
  declare_edge(app, chosen);
  declare_lcm(app, chosen);
  declare_listings(app, chosen);
  declare_sweep(app, chosen);
  declare_checks(app, chosen);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return [] { return ExitStatus::success; };
  }
  if (!chosen) throw InvalidArgument("name a command; `voxpix --help` lists them");
  return chosen;
}

}  // namespace voxpix::cli
