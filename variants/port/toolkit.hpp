#pragma once

#include <cstddef>
#include <memory>

// The containers and the search that the plain ports stand on. `thrust` and `pcl_gpu` are the same
// kernels on two toolkits. As in PCL, everything runs on the default stream and copies block.
namespace voxpix::port {

class Array {
 public:
  virtual ~Array() = default;
  /// Reallocates only if the size changes. The contents are then undefined.
  virtual void resize(std::size_t bytes) = 0;
  /// Resizes, then copies.
  virtual void upload(const void* host, std::size_t bytes) = 0;
  /// Copies the whole array.
  virtual void download(void* host) const = 0;
  virtual void* data() = 0;

  template <class T>
  T* as() {
    return static_cast<T*>(data());
  }
};

/// Like Array, for rows that the toolkit may pad.
class Array2D {
 public:
  virtual ~Array2D() = default;
  virtual void resize(int rows, std::size_t row_bytes) = 0;
  virtual void upload(const void* host, std::size_t host_pitch, int rows,
                      std::size_t row_bytes) = 0;
  virtual void download(void* host, std::size_t host_pitch) const = 0;
  virtual void* data() = 0;
  virtual std::size_t pitch() const = 0;
};

/// Finds the points within a radius of each query. Points are x, y, z and one unused float, on the
/// device.
class RadiusSearch {
 public:
  static constexpr int kMaxResults = 27;

  /// Query i has counts[i] results, from indices[i * kMaxResults] on. Both are on the device, and
  /// last until the next search.
  struct Results {
    const int* indices;
    const int* counts;
  };

  virtual ~RadiusSearch() = default;
  /// `points` must outlive the searches.
  virtual void build(const float* points, int count, float radius) = 0;
  virtual Results search(const float* queries, int count) = 0;
};

struct Toolkit {
  std::unique_ptr<Array> (*make_array)();
  std::unique_ptr<Array2D> (*make_array_2d)();
  std::unique_ptr<RadiusSearch> (*make_radius_search)();

  template <class AnArray, class AnArray2D, class ASearch>
  static constexpr Toolkit of() {
    return {make<Array, AnArray>, make<Array2D, AnArray2D>, make<RadiusSearch, ASearch>};
  }

 private:
  template <class Interface, class Implementation>
  static std::unique_ptr<Interface> make() {
    return std::make_unique<Implementation>();
  }
};

extern const Toolkit kThrust;
extern const Toolkit kPclGpu;

}  // namespace voxpix::port
