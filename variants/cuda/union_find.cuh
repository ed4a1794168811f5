#pragma once

namespace voxpix::device {

/// Disjoint sets that any number of threads may join at once. A node's parent is never greater than
/// the node, so there are no cycles, and whatever joins kSink has it as its root.
struct UnionFind {
  static constexpr unsigned kSink = 0;  // has no entry, which every thread would contend for

  unsigned* parents;

  /// Halves the path as it goes. That races only with other writes of an ancestor, all as good.
  __device__ unsigned root(unsigned node) const {
    volatile unsigned* latest = parents;
    while (node != kSink) {
      const unsigned parent = latest[node];
      if (parent == node || parent == kSink) return parent;
      const unsigned grandparent = latest[parent];
      if (grandparent == parent) return parent;
      latest[node] = grandparent;
      node = grandparent;
    }
    return kSink;
  }

  __device__ void join(unsigned first, unsigned second) const {
    while (true) {
      first = root(first);
      second = root(second);
      const unsigned child = max(first, second);
      if (first == second || atomicCAS(parents + child, child, min(first, second)) == child) return;
    }
  }
};

}  // namespace voxpix::device
