#include "cpu/edge/bit_planes.hpp"

#include "common/headroom.hpp"

namespace voxpix::edge::detail {
namespace {

// Values of a link that name no word.
constexpr std::uint32_t kUnlisted = 0xffffffff;
constexpr std::uint32_t kEndOfList = 0xfffffffe;

Word widen(Word bits) { return bits | bits << 1 | bits >> 1; }

std::uint32_t stride_of(int width) { return voxpix::detail::divide_up(width, kWordBits) + 1; }

}  // namespace

void BitPlanes::reserve(int width, int height, int frames) {
  const std::size_t words = std::size_t{stride_of(width)} * height * frames;
  voxpix::detail::reserve_with_headroom(weak_, words);
  voxpix::detail::reserve_with_headroom(edges_, words);
  voxpix::detail::reserve_with_headroom(links_, words);
}

void BitPlanes::reshape(int width, int height, int frames) {
  stride_ = stride_of(width);
  height_ = height;
  const std::size_t words = std::size_t{stride_} * height * frames;
  weak_.resize(words);
  edges_.resize(words);
  links_.resize(words, kUnlisted);
}

BitPlanes::Range BitPlanes::words_of(int frame, int top, int bottom) const {
  return {(frame * height_ + top) * stride_, (frame * height_ + bottom) * stride_};
}

BitRows BitPlanes::rows(Band band) {
  const std::uint32_t first = words_of(band.frame, band.top, band.bottom).begin;
  return {&weak_[first], &edges_[first], stride_};
}

void BitPlanes::spread_within(Band band) {
  const Range words = words_of(band.frame, band.top, band.bottom);
  for (std::uint32_t gap = words.begin + stride_ - 1; gap < words.end; gap += stride_) {
    weak_[gap] = edges_[gap] = 0;
  }
  spread(words, words);
}

void BitPlanes::spread_across_top(Band band) {
  if (band.top == 0) return;
  spread(words_of(band.frame, band.top - 1, band.top + 1), words_of(band.frame, 0, height_));
}

void BitPlanes::spread(Range sources, Range limits) {
  Word* const weak = weak_.data();
  Word* const edges = edges_.data();
  std::uint32_t* const links = links_.data();
  const std::uint32_t stride = stride_;
  std::uint32_t list = kEndOfList;

  const auto reach = [&](std::uint32_t word, Word touched) {
    if (word - limits.begin >= limits.end - limits.begin || (weak[word] & touched) == 0) return;
    edges[word] |= weak[word] & touched;
    weak[word] &= ~touched;
    if (links[word] != kUnlisted) return;
    links[word] = list;
    list = word;
  };
  const auto reach_column = [&](std::uint32_t word, Word touched) {
    reach(word - stride, touched);
    reach(word, touched);
    reach(word + stride, touched);
  };
  const auto visit = [&](std::uint32_t word) {
    const Word bits = edges[word];
    reach_column(word, widen(bits));
    reach_column(word - 1, bits << 63);
    reach_column(word + 1, bits >> 63);
  };

  for (std::uint32_t source = sources.begin; source < sources.end; ++source) {
    if (edges[source] == 0) continue;
    visit(source);
    while (list != kEndOfList) {
      const std::uint32_t word = list;
      list = links[word];
      links[word] = kUnlisted;
      visit(word);
    }
  }
}

}  // namespace voxpix::edge::detail
