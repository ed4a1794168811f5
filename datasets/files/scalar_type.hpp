#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "files/file_error.hpp"

namespace voxpix::datasets {

/// A number's type in a file, as PCD spells it.
struct ScalarType {
  char kind = 'F';  // 'F' for floating point, 'I' for signed integers and 'U' for unsigned
  std::size_t size = 4;

  template <class T>
  static constexpr ScalarType of() {
    return {std::is_floating_point_v<T> ? 'F' : std::is_signed_v<T> ? 'I' : 'U', sizeof(T)};
  }

  template <class T>
  constexpr bool is() const {
    return kind == of<T>().kind && size == sizeof(T);
  }

  /// Calls `visitor` with a zero of this type. Throws if there is no such type.
  template <class Visitor>
  auto visit(Visitor visitor) const {
    if (is<float>()) return visitor(float{});
    if (is<double>()) return visitor(double{});
    if (is<std::int8_t>()) return visitor(std::int8_t{});
    if (is<std::int16_t>()) return visitor(std::int16_t{});
    if (is<std::int32_t>()) return visitor(std::int32_t{});
    if (is<std::int64_t>()) return visitor(std::int64_t{});
    if (is<std::uint8_t>()) return visitor(std::uint8_t{});
    if (is<std::uint16_t>()) return visitor(std::uint16_t{});
    if (is<std::uint32_t>()) return visitor(std::uint32_t{});
    if (is<std::uint64_t>()) return visitor(std::uint64_t{});
    refuse("no number has type {} and size {}", excerpt({&kind, 1}), size);
  }
};

// Fields of a file are packed, so they are never read through a pointer to their type.
template <class T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

inline double load_double(const char* from, ScalarType type) {
  return type.visit([from](auto zero) { return static_cast<double>(load<decltype(zero)>(from)); });
}

inline void store_double(char* to, ScalarType type, double value) {
  type.visit([=](auto zero) { store(to, static_cast<decltype(zero)>(value)); });
}

}  // namespace voxpix::datasets
