#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

// Finds x, y and z in a caller's point type, at compile time.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"  // PCL's points inherit their fields
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
namespace voxpix::detail {

constexpr std::size_t kNoXyz = ~std::size_t{0};

template <class Point>
constexpr std::size_t xyz_offset();

template <class... Fields>
constexpr bool kAreFloats = (std::is_same_v<std::remove_const_t<Fields>, float> && ...);

/// Orders the overloads below: the highest that applies wins.
template <int kRank>
struct Rank : Rank<kRank - 1> {};
template <>
struct Rank<0> {};

/// Each initialises only the fields that it names, which shows what an aggregate starts with.
struct AFloat {
  template <class Field, std::enable_if_t<std::is_same_v<Field, float>, int> = 0>
  operator Field() const;
};
template <class Outer>
struct APoint {
  template <class Field,
            std::enable_if_t<std::is_class_v<Field> && !std::is_same_v<Field, Outer>, int> = 0,
            std::enable_if_t<xyz_offset<Field>() == 0, int> = 0>
  operator Field() const;
};

template <class X, class Y, class Z>
constexpr std::size_t offset_of_run(std::size_t x, std::size_t y, std::size_t z) {
  return kAreFloats<X, Y, Z> && y == x + sizeof(float) && z == y + sizeof(float) ? x : kNoXyz;
}

template <class P>
constexpr auto find_xyz(Rank<5>) -> decltype(sizeof(P::x) + sizeof(P::y) + sizeof(P::z)) {
  return offset_of_run<decltype(P::x), decltype(P::y), decltype(P::z)>(
      offsetof(P, x), offsetof(P, y), offsetof(P, z));
}

template <class P>
constexpr auto find_xyz(Rank<4>) -> decltype(sizeof(P::X) + sizeof(P::Y) + sizeof(P::Z)) {
  return offset_of_run<decltype(P::X), decltype(P::Y), decltype(P::Z)>(
      offsetof(P, X), offsetof(P, Y), offsetof(P, Z));
}

template <class P, std::enable_if_t<std::is_aggregate_v<P>, int> = 0>
constexpr auto find_xyz(Rank<3>) -> decltype(sizeof(P{AFloat(), AFloat(), AFloat()})) {
  return 0;
}

template <class P, std::enable_if_t<std::is_aggregate_v<P>, int> = 0>
constexpr auto find_xyz(Rank<2>) -> decltype(sizeof(P{APoint<P>()})) {
  return 0;
}

/// A vector class, such as Eigen's or OpenCV's. One that is aligned like a pointer may only point
/// to its values, as a span does.
template <class P, class Value = std::remove_reference_t<decltype(std::declval<P&>()[0])>>
constexpr std::size_t find_xyz(Rank<1>) {
  const bool holds_values = std::is_trivially_destructible_v<P> && alignof(P) != alignof(void*);
  return kAreFloats<Value> && holds_values && sizeof(P) >= 3 * sizeof(float) ? 0 : kNoXyz;
}

template <class P>
constexpr std::size_t find_xyz(Rank<0>) {
  return kNoXyz;
}

/// The byte at which a point's three adjacent floats start, or kNoXyz.
template <class Point>
constexpr std::size_t xyz_offset() {
  return find_xyz<std::remove_const_t<Point>>(Rank<5>());
}

}  // namespace voxpix::detail
#pragma GCC diagnostic pop
