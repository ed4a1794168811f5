#pragma once

#include <cstddef>
#include <vector>

// Real scans change size with every frame. So memory that has to grow takes 60% more,
// and the next, slightly larger input allocates nothing.
namespace voxpix::detail {

constexpr std::size_t with_headroom(std::size_t count) { return count + count * 3 / 5; }

/// The headroom is only address space until it is used.
template <class T>
void reserve_with_headroom(std::vector<T>& values, std::size_t count) {
  if (count > values.capacity()) values.reserve(with_headroom(count));
}

template <class T>
void resize_with_headroom(std::vector<T>& values, std::size_t count) {
  reserve_with_headroom(values, count);
  values.resize(count);
}

/// A list whose length only shows as each call fills it. It gets its headroom when it is cleared.
template <class T>
class ReusedList : public std::vector<T> {
 public:
  void clear() {
    const std::size_t used = this->size();
    std::vector<T>::clear();
    if (this->capacity() != settled_capacity_) this->reserve(with_headroom(used));
    settled_capacity_ = this->capacity();
  }

  void reserve_exactly(std::size_t count) {
    this->reserve(count);
    settled_capacity_ = this->capacity();
  }

 private:
  std::size_t settled_capacity_ = 0;
};

}  // namespace voxpix::detail
