#include <exception>
#include <iostream>

#include <voxpix/error.hpp>

#include "cli/add_flags.hpp"
#include "cli/edge_flags.hpp"
#include "cli/flags.hpp"
#include "cli/harness_flags.hpp"
#include "cli/info_flags.hpp"
#include "cli/lcm_flags.hpp"
#include "cli/ndt_flags.hpp"
#include "cli/track_flags.hpp"
#include "files/output.hpp"
#include "runner/machine/cpu.hpp"

namespace voxpix::cli {
namespace {

ExitStatus report(const std::exception& error, ExitStatus status) {
  std::cerr << "voxpix: " << error.what() << '\n';
  return status;
}

ExitStatus run(int argc, char** argv) {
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
  declare_harness(app, chosen);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return ExitStatus::success;
  }
  if (!chosen) throw InvalidArgument("name a command; `voxpix --help` lists them");
  const ExitStatus status = chosen();
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  return status;
}

ExitStatus run_and_report(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const Unavailable& error) {
    return report(error, ExitStatus::unavailable);
  } catch (const CudaError& error) {
    return report(error, ExitStatus::negative);
  } catch (const std::bad_alloc&) {
    return report(
        std::runtime_error("there is not enough memory; free some, or give it less at once"),
        ExitStatus::bad_input);
  } catch (const std::exception& error) {
    return report(error, ExitStatus::bad_input);
  }
}

}  // namespace
}  // namespace voxpix::cli

int main(int argc, char** argv) {
  voxpix::harness::cpu::restart_in_a_plain_environment(argv);
  voxpix::datasets::remove_unfinished_output_on_signals();
  return static_cast<int>(voxpix::cli::run_and_report(argc, argv));
}
