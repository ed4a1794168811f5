#pragma once

#include <stdexcept>

namespace voxpix {

/// A parameter, view or file that the call cannot work with. The message names it.
class InvalidArgument : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// This build or this machine lacks what was asked for, such as a GPU.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A CUDA call failed. The message names the call.
class CudaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// For the views' own functions, which kernels call too and cannot throw from.
constexpr void require([[maybe_unused]] bool condition, [[maybe_unused]] const char* problem) {
#ifndef __CUDA_ARCH__
  if (!condition) throw InvalidArgument(problem);
#endif
}

}  // namespace detail
}  // namespace voxpix
