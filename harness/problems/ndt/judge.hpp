#pragma once

#include <map>
#include <optional>

#include "ndt/engine.hpp"
#include "problems/ndt/input.hpp"
#include "problems/problem.hpp"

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

/// One solve, as a variant ran it.
struct Solve {
  Pose guess;
  int levels;
  ndt::Hypothesis end;
  std::optional<ndt::Status> status;  // a search gives none
};

/// Replays solves with the reference, and measures them against the truth.
class NdtJudge {
 public:
  NdtJudge(const NdtInput& input, const Settings& settings);

  /// Throws Unavailable if there is neither a true pose nor a converged one to stand in for it.
  void require_a_truth() const;

  /// `last` is the search's result, or the evaluation.
  Verdict judge(Role role, const ndt::Parameters& parameters, const std::vector<Solve>& solves,
                const ndt::Result& last);

 private:
  /// The reference under one set of parameters, and the answers that it has given.
  struct Witness {
    std::unique_ptr<ndt::Registration> engine;
    std::map<std::uint64_t, ndt::Result> answers;
  };

  Witness& witness(const ndt::Parameters& parameters);
  const ndt::Result& replay(Witness& witness, std::size_t index, const Pose& guess, int levels,
                            bool in_search = false);
  std::string check_score(Witness& witness, std::size_t index, const Pose& pose, double score);
  void compare(Witness& witness, const std::vector<Solve>& solves, Verdict& verdict);
  Pose truth_of(std::size_t index) const;
  void measure(Role role, const std::vector<Solve>& solves, Verdict& verdict);

  const NdtInput& input_;
  ndt::Parameters parameters_;
  PoseError accuracy_;
  bool requires_accuracy_;
  bool records_picture_;
  std::map<std::pair<ndt::Neighbours, std::size_t>, Witness> witnesses_;
  /// For a missing truth: the reference's answer from the plain guess.
  std::optional<ndt::Result> stand_in_;
};

}  // namespace voxpix::harness
