#pragma once

#include <cmath>

#include "ndt/score.hpp"

namespace voxpix::ndt::detail {

struct Step {
  float delta[6];
  float length;  // in metres: a turn counts as its angle times the rotation scale
  float gain;    // in score, as the quadratic model predicts it
  bool damped;

  VOXPIX_HD Float3 shift() const { return {delta[0], delta[1], delta[2]}; }
  VOXPIX_HD Float3 turn() const { return {delta[3], delta[4], delta[5]}; }
};

/// The score's quadratic model, and a series of dampings from none to surely enough. The step to
/// take is that of the first that fits. A GPU tries them all at once, one on each lane.
class Model {
 public:
  static constexpr int kDampings = 32;

  template <class AnyLinearisation>
  VOXPIX_HD Model(const AnyLinearisation& sums, float rotation_scale, float radius)
      : inverse_scale_(1 / rotation_scale), radius_(radius) {
    float slope = 0;
    float bend = 0;
    VOXPIX_UNROLL
    for (int row = 0; row < 6; ++row) {
      const float row_scale = row < 3 ? 1 : inverse_scale_;
      gradient_[row] = sums[kGradient + row] * row_scale;
      slope += gradient_[row] * gradient_[row];
      VOXPIX_UNROLL
      for (int column = row; column < 6; ++column) {
        const float value =
            sums[curvature_index(row, column)] * (column < 3 ? 1 : row_scale * inverse_scale_);
        curvature_[column][row] = value;
        bend += (column == row ? 1 : 2) * value * value;
      }
    }
    // The Frobenius norm bounds every eigenvalue, so this much damping always fits.
    top_damping_ = 1.01F * (std::sqrt(bend) + std::sqrt(slope) / radius) + 1e-20F;
  }

  /// Solves by Cholesky. Returns false if the damped model has no peak inside the radius.
  VOXPIX_HD bool try_damping(int damping_index, Step& step) const {
    const float damping =
        damping_index == 0 ? 0 : top_damping_ * std::exp2(0.5F * (damping_index - (kDampings - 1)));
    float lower[6][6];  // its diagonal holds reciprocals
    float forward[6];
    bool concave = true;
    VOXPIX_UNROLL
    for (int column = 0; column < 6; ++column) {
      float diagonal = curvature_[column][column] + damping;
      float right = gradient_[column];
      VOXPIX_UNROLL
      for (int k = 0; k < column; ++k) {
        diagonal -= lower[column][k] * lower[column][k];
        right -= lower[column][k] * forward[k];
      }
      concave = concave && diagonal > 0;
      lower[column][column] = inverse_sqrt(std::fabs(diagonal));
      forward[column] = right * lower[column][column];
      VOXPIX_UNROLL
      for (int row = column + 1; row < 6; ++row) {
        float entry = curvature_[row][column];
        VOXPIX_UNROLL
        for (int k = 0; k < column; ++k) entry -= lower[row][k] * lower[column][k];
        lower[row][column] = entry * lower[column][column];
      }
    }
    float length_squared = 0;
    float rise = 0;
    VOXPIX_UNROLL
    for (int row = 5; row >= 0; --row) {
      float right = forward[row];
      VOXPIX_UNROLL
      for (int k = 5; k > row; --k) right -= lower[k][row] * step.delta[k];
      step.delta[row] = right * lower[row][row];
      length_squared += step.delta[row] * step.delta[row];
      rise += step.delta[row] * gradient_[row];
    }
    VOXPIX_UNROLL
    for (int row = 3; row < 6; ++row) step.delta[row] *= inverse_scale_;
    step.length = std::sqrt(length_squared);
    step.gain = 0.5F * (rise + damping * length_squared);
    step.damped = damping_index != 0;
    return concave && step.length <= radius_;
  }

  /// Tries the dampings in turn.
  Step solve_step() const {
    Step step{};
    for (int damping_index = 0; damping_index < kDampings; ++damping_index) {
      if (try_damping(damping_index, step)) return step;
    }
    return {};  // the sums overflowed
  }

 private:
  float gradient_[6];
  float curvature_[6][6];  // lower triangle
  float inverse_scale_;
  float radius_;
  float top_damping_;
};

}  // namespace voxpix::ndt::detail
