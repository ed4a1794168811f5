#pragma once

#include <map>
#include <optional>

#include <voxpix/ndt.hpp>

#include "problems/ndt/input.hpp"
#include "problems/problem.hpp"
#include "runner/arrays.hpp"

namespace voxpix::harness {

/// How far apart two poses are.
struct PoseError {
  double metres = 0;
  double degrees = 0;

  static PoseError between(const Pose& one, const Pose& other);
  /// False for NaN.
  bool within(const PoseError& limit) const {
    return metres <= limit.metres && degrees <= limit.degrees;
  }
};

/// How near the reference every variant must end.
constexpr PoseError kAgreement{0.002, 0.02};

/// Replays the solves of our variants, and measures any variant's poses against the truth.
class NdtJudge {
 public:
  NdtJudge(const NdtInput& input, const Settings& settings);

  /// Throws Unavailable if there is neither a true pose nor a converged
  /// one of the reference's to stand in for it.
  Pose truth(std::size_t frame = 0);

  Verdict judge(const Task& task, const Evidence& found);

 private:
  /// One solve, as a variant ran it.
  struct Solve {
    Pose guess;
    int levels;
    ndt::Hypothesis end;
    std::optional<ndt::Status> status;  // a search gives none
  };

  /// A sample's clouds, and what a variant made of them.
  struct Sample {
    Seed seed;
    Seed target_seed;
    PointView target;
    std::vector<PointView> sources;
    ndt::Parameters in_effect;
    std::vector<Solve> solves;
  };

  /// A backend under one set of parameters, and the answers that it has given on the base input.
  struct Replayer {
    ndt::Registration registration;
    std::optional<Seed> target_seed{};
    std::map<std::uint64_t, ndt::Result> answers{};
  };

  Sample read(const Task& task, const Evidence& found);
  Replayer& replayer(Backend backend, const Sample& sample);
  ndt::Result replay(Backend backend, const Sample& sample, std::size_t index);
  std::string check_score(Backend backend, const Sample& sample, std::size_t index);
  Verdict compare(Backend backend, const Sample& sample);
  Figures measure(const Task& task, const Sample& sample);
  Work work(const Task& task, const Sample& sample) const;

  const NdtInput& input_;
  ndt::Parameters parameters_;
  PoseError accuracy_;
  bool requires_accuracy_;
  bool records_picture_;
  std::map<std::tuple<Backend, ndt::Neighbours, std::size_t>, Replayer> replayers_;
  std::map<bool, TaskArrays> arrays_;  // by whether the target moves
  /// For a missing truth: the reference's answer from the plain guess.
  std::optional<ndt::Result> stand_in_;
  bool trusts_cpu_ = false;
};

}  // namespace voxpix::harness
