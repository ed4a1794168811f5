#pragma once

#include <voxpix/add_types.hpp>
#include <voxpix/edge_types.hpp>
#include <voxpix/lcm_types.hpp>
#include <voxpix/ndt_tracker.hpp>
#include <voxpix/point_view.hpp>

#include "convert.hpp"

// The public API's types, as Python sees them.
namespace voxpix::python {

template <>
struct Described<Backend> {
  static constexpr std::array kNames{"automatic", "reference", "cpu", "cuda"};
};

template <>
struct Described<Execution> {
  using T = Execution;
  static constexpr std::tuple kFields{Field{"backend", &T::backend}, Field{"threads", &T::threads},
                                      Field{"block", &T::block}, Field{"device", &T::device}};
};

template <>
struct Described<add::Parameters> {
  using T = add::Parameters;
  static constexpr std::tuple kFields{Field{"offset", &T::offset}};
};

template <>
struct Described<edge::Norm> {
  static constexpr std::array kNames{"l1", "l2"};
};

template <>
struct Described<edge::Parameters> {
  using T = edge::Parameters;
  static constexpr std::tuple kFields{Field{"low", &T::low}, Field{"high", &T::high},
                                      Field{"norm", &T::norm}, Field{"blur", &T::blur}};
};

template <>
struct Described<lcm::Method> {
  static constexpr std::array kNames{"lcm", "mpcm", "cfar"};
};

template <>
struct Described<lcm::Parameters> {
  using T = lcm::Parameters;
  static constexpr std::tuple kFields{Field{"method", &T::method},
                                      Field{"cell_sizes", &T::cell_sizes}, Field{"k", &T::k}};
};

template <>
struct Described<lcm::Target> {
  using T = lcm::Target;
  static constexpr std::tuple kFields{Field{"x", &T::x},         Field{"y", &T::y},
                                      Field{"left", &T::left},   Field{"top", &T::top},
                                      Field{"width", &T::width}, Field{"height", &T::height},
                                      Field{"area", &T::area},   Field{"peak", &T::peak}};
};

template <>
struct Described<lcm::Detection> {
  using T = lcm::Detection;
  static constexpr std::tuple kFields{Field{"threshold", &T::threshold},
                                      Field{"targets", &T::targets}};
};

template <>
struct Described<ndt::Neighbours> {
  static constexpr std::array kNames{"own", "faces", "radius"};
};

template <>
struct Described<ndt::Parameters> {
  using T = ndt::Parameters;
  static constexpr std::tuple kFields{Field{"voxel_sizes", &T::voxel_sizes},
                                      Field{"neighbours", &T::neighbours},
                                      Field{"max_iterations", &T::max_iterations},
                                      Field{"tolerance", &T::tolerance},
                                      Field{"min_matched_share", &T::min_matched_share},
                                      Field{"min_fit", &T::min_fit},
                                      Field{"min_stiffness", &T::min_stiffness},
                                      Field{"outlier_ratio", &T::outlier_ratio},
                                      Field{"min_voxel_points", &T::min_voxel_points},
                                      Field{"min_agreement", &T::min_agreement}};
};

template <>
struct Described<ndt::TrackerParameters> {
  using T = ndt::TrackerParameters;
  static constexpr std::tuple kFields{Field{"registration", &T::registration},
                                      Field{"leaf", &T::leaf}, Field{"radius", &T::radius}};
};

template <>
struct Convert<ndt::Status> {
  static Object dump(ndt::Status status) { return own(PyUnicode_FromString(to_string(status))); }
};

template <>
struct Described<ndt::Evaluation> {
  using T = ndt::Evaluation;
  static constexpr std::tuple kFields{
      Field{"score", &T::score},
      Field{"gradient", &T::gradient},
      Field{"hessian", &T::hessian},
      Field{"transform_probability", &T::transform_probability},
      Field{"matched_share", &T::matched_share},
      Field{"nearest_voxel_likelihood", &T::nearest_voxel_likelihood},
      Field{"fit", &T::fit},
      Field{"source_dropped", &T::source_dropped},
      Field{"target_dropped", &T::target_dropped}};
};

template <>
struct Described<ndt::Result> {
  using T = ndt::Result;
  static constexpr auto kFields = std::tuple_cat(
      Described<ndt::Evaluation>::kFields,
      std::tuple{Field{"status", &T::status}, Field{"pose", &T::pose},
                 Field{"iterations", &T::iterations}, Field{"agreement", &T::agreement},
                 Field{"covariance", &T::covariance},
                 Field{"weak_directions", &T::weak_directions}});
};

template <>
struct Described<ndt::Hypothesis> {
  using T = ndt::Hypothesis;
  static constexpr std::tuple kFields{Field{"pose", &T::pose}, Field{"score", &T::score},
                                      Field{"iterations", &T::iterations}};
};

/// From the bytes of its name.
template <>
struct Convert<std::filesystem::path> {
  static std::filesystem::path load(PyObject* bytes) {
    char* name = nullptr;
    checked(PyBytes_AsStringAndSize(bytes, &name, nullptr));
    return name;
  }
};

template <>
struct Convert<Memory> {
  static Memory load(PyObject* on_device) {
    return checked(PyObject_IsTrue(on_device)) != 0 ? Memory::device : Memory::host;
  }
};

/// From (address, on the device, (size, stride)).
template <class Float>
struct Convert<BasicPointView<Float>> {
  static BasicPointView<Float> load(PyObject* tuple) {
    PyObject *address = nullptr, *on_device = nullptr;
    BasicPointView<Float> view;
    checked(PyArg_ParseTuple(tuple, "OO(nn)", &address, &on_device, &view.size, &view.stride));
    view.data = python::load<Float*>(address);
    view.memory = python::load<Memory>(on_device);
    return view;
  }
};

/// An image of any type of pixel, which its size tells.
struct Image {
  ImageView<const std::uint8_t> bytes;
  int pixel_size = 1;

  template <class Pixel, class... Others, class Work>
  decltype(auto) visit(Work work) const {
    if constexpr (sizeof...(Others) > 0) {
      if (pixel_size != sizeof(Pixel)) return visit<Others...>(work);
    }
    return work(ImageView<const Pixel>{reinterpret_cast<const Pixel*>(bytes.data), bytes.width,
                                       bytes.height, bytes.pitch, bytes.memory, bytes.frames,
                                       bytes.frame_stride});
  }

  /// An output without gaps, with this image's height, frames and kind of memory.
  template <class Pixel>
  ImageView<Pixel> output(Pixel* data, int width) const {
    const std::size_t pitch = width * sizeof(Pixel);
    return {data, width, bytes.height, pitch, bytes.memory, bytes.frames, pitch * bytes.height};
  }
  template <class Pixel>
  ImageView<Pixel> output(Pixel* data) const {
    return output(data, bytes.width);
  }
};

/// From (address, on the device, (width, height, frames, pixel size, pitch, frame stride)).
template <>
struct Convert<Image> {
  static Image load(PyObject* tuple) {
    PyObject *address = nullptr, *on_device = nullptr;
    Image image;
    auto& view = image.bytes;
    checked(PyArg_ParseTuple(tuple, "OO(iiiinn)", &address, &on_device, &view.width, &view.height,
                             &view.frames, &image.pixel_size, &view.pitch, &view.frame_stride));
    view.data = python::load<const std::uint8_t*>(address);
    view.memory = python::load<Memory>(on_device);
    return image;
  }
};

}  // namespace voxpix::python
