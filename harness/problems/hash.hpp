#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

namespace voxpix::harness {

/// Tells inputs apart in the records; it is no defence against a forger. Chain calls by `hash`.
inline std::uint64_t hash_bytes(const void* data, std::size_t bytes, std::uint64_t hash = 0) {
  constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  hash += bytes;
  for (std::size_t at = 0; at < bytes; at += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + at, std::min(sizeof word, bytes - at));
    hash = (hash ^ word) * kOddMultiplier;
    hash ^= hash >> 32;
  }
  return hash;
}

inline std::uint64_t hash_file(const std::string& path, std::uint64_t hash = 0) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> piece(1 << 20);
  while (file.read(piece.data(), piece.size()).gcount() > 0)
    hash = hash_bytes(piece.data(), file.gcount(), hash);
  return hash;
}

/// Sixteen hexadecimal digits.
inline std::string hash_text(std::uint64_t hash) {
  std::string text(16, '0');
  for (int digit = 15; digit >= 0; --digit, hash >>= 4) text[digit] = "0123456789abcdef"[hash & 15];
  return text;
}

}  // namespace voxpix::harness
