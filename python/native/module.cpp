// voxpix._native: the public classes' calls, on addresses. voxpix/_native.pyi has their signatures.
#include <voxpix/add.hpp>
#include <voxpix/edge.hpp>
#include <voxpix/lcm.hpp>
#include <voxpix/ndt.hpp>
#include <voxpix/ndt_tracker.hpp>
#include <voxpix/voxel_filter.hpp>

#include "call.hpp"
#include "types.hpp"

namespace voxpix::python {

struct Search {
  ndt::Result best;
  std::vector<ndt::Hypothesis> hypotheses;
};

template <>
struct Described<Search> {
  static constexpr std::tuple kFields{Field{"best", &Search::best},
                                      Field{"hypotheses", &Search::hypotheses}};
};

namespace {

template <class T>
T defaults() {
  return {};
}

template <class T, class Parameters>
std::shared_ptr<T> create(const Parameters& parameters, Execution execution, Stream stream) {
  execution.stream = stream;
  return std::make_shared<T>(parameters, execution);
}

template <class T>
void wait_for(Owned<T> self) {
  wait(self->execution());
}

/// A member function whose arguments need no adapting, as a free one.
template <auto kMember>
struct Method;

template <class T, class Result, class... Arguments, Result (T::*kMember)(Arguments...)>
struct Method<kMember> {
  static Result call(Owned<T> self, Arguments... arguments) {
    return (self.get()->*kMember)(std::forward<Arguments>(arguments)...);
  }
};

template <class T, class Result, class... Arguments, Result (T::*kMember)(Arguments...) const>
struct Method<kMember> {
  static std::decay_t<Result> call(Owned<T> self, Arguments... arguments) {
    return (self.get()->*kMember)(std::forward<Arguments>(arguments)...);
  }
};

template <auto kMember>
PyMethodDef method(const char* name) noexcept {
  return function<Method<kMember>::call>(name);
}

void edge_detect(Owned<edge::Detector> self, const Image& image, std::uint8_t* edges,
                 float* magnitude, std::uint8_t* direction, float* dx, float* dy) {
  image.visit<std::uint8_t, std::uint16_t, Colour<std::uint8_t>, Colour<std::uint16_t>>(
      [&](auto view) {
        self->detect(
            view, image.output(edges),
            {image.output(magnitude), image.output(direction), image.output(dx), image.output(dy)});
      });
}

std::vector<lcm::Detection> lcm_detect(Owned<lcm::Detector> self, const Image& frames,
                                       std::uint8_t* mask) {
  auto on_host = frames.output(mask);
  on_host.memory = Memory::host;
  return frames.visit<std::uint8_t, std::uint16_t, float>(
      [&](auto view) { return self->detect(view, on_host); });
}

void lcm_mark(Owned<lcm::Detector> self, const Image& frames, std::uint32_t* bits,
              float* thresholds) {
  const lcm::Marks marks{frames.output(bits, lcm::words_a_row(frames.bytes.width)), thresholds};
  frames.visit<std::uint8_t, std::uint16_t, float>([&](auto view) { self->mark(view, marks); });
}

void lcm_copy_map(Owned<lcm::Detector> self, const Image& frames, float* map) {
  self->copy_map(frames.output(map));
}

Search ndt_search(Owned<ndt::Registration> self, PointView source,
                  const std::vector<Pose>& guesses) {
  Search search;
  search.best = self->search(source, guesses, &search.hypotheses);
  return search;
}

std::size_t filter_apply(Owned<ndt::VoxelFilter> self, PointView points) {
  return self->apply(points).size;
}

std::shared_ptr<ndt::Map> map_load(const std::filesystem::path& file, const Execution& execution) {
  return std::make_shared<ndt::Map>(ndt::Map::load(file, execution));
}

std::shared_ptr<ndt::Tracker> tracker_localise(Owned<const ndt::Map> map,
                                               const ndt::TrackerParameters& parameters,
                                               const Execution& execution) {
  return std::make_shared<ndt::Tracker>(map, parameters, execution);
}

ndt::Result tracker_track(Owned<ndt::Tracker> self, PointView points, const float* phases,
                          const std::optional<Pose>& guess, std::optional<double> search_radius) {
  return self->track({points, phases}, guess, search_radius);
}

using Adder = add::Adder;
using Edges = edge::Detector;
using Infrared = lcm::Detector;
using Ndt = ndt::Registration;

PyMethodDef functions[] = {function<defaults<Execution>>("execution_defaults"),

                           function<defaults<add::Parameters>>("add_defaults"),
                           function<create<Adder, add::Parameters>>("add_create"),
                           method<&Adder::execution>("add_execution"),
                           function<wait_for<Adder>>("add_wait"),
                           method<&Adder::set_stream>("add_set_stream"),
                           method<&Adder::reserve>("add_reserve"),
                           method<&Adder::apply>("add_apply"),

                           function<defaults<edge::Parameters>>("edge_defaults"),
                           function<create<Edges, edge::Parameters>>("edge_create"),
                           method<&Edges::execution>("edge_execution"),
                           function<wait_for<Edges>>("edge_wait"),
                           method<&Edges::set_stream>("edge_set_stream"),
                           method<&Edges::reserve>("edge_reserve"),
                           method<&Edges::set_thresholds>("edge_set_thresholds"),
                           function<edge_detect>("edge_detect"),

                           function<defaults<lcm::Parameters>>("lcm_defaults"),
                           function<create<Infrared, lcm::Parameters>>("lcm_create"),
                           method<&Infrared::execution>("lcm_execution"),
                           function<wait_for<Infrared>>("lcm_wait"),
                           method<&Infrared::set_stream>("lcm_set_stream"),
                           method<&Infrared::reserve>("lcm_reserve"),
                           function<lcm_detect>("lcm_detect"),
                           function<lcm_mark>("lcm_mark"),
                           function<lcm_copy_map>("lcm_copy_map"),

                           function<defaults<ndt::Parameters>>("ndt_defaults"),
                           function<create<Ndt, ndt::Parameters>>("ndt_create"),
                           method<&Ndt::execution>("ndt_execution"),
                           function<wait_for<Ndt>>("ndt_wait"),
                           method<&Ndt::set_stream>("ndt_set_stream"),
                           method<&Ndt::reserve>("ndt_reserve"),
                           method<&Ndt::set_target>("ndt_set_target"),
                           method<&Ndt::set_stopping>("ndt_set_stopping"),
                           method<&Ndt::align>("ndt_align"),
                           method<&Ndt::evaluate>("ndt_evaluate"),
                           method<&Ndt::inspect>("ndt_inspect"),
                           function<ndt_search>("ndt_search"),
                           function<ndt::guesses_around>("ndt_guesses_around"),
                           method<&Ndt::set_map>("ndt_set_map"),

                           function<create<ndt::VoxelFilter, double>>("filter_create"),
                           method<&ndt::VoxelFilter::execution>("filter_execution"),
                           function<wait_for<ndt::VoxelFilter>>("filter_wait"),
                           method<&ndt::VoxelFilter::set_stream>("filter_set_stream"),
                           method<&ndt::VoxelFilter::reserve>("filter_reserve"),
                           method<&ndt::VoxelFilter::copy_result>("filter_copy_result"),
                           function<filter_apply>("filter_apply"),

                           function<create<ndt::Map, ndt::Parameters>>("map_create"),
                           method<&ndt::Map::execution>("map_execution"),
                           function<wait_for<ndt::Map>>("map_wait"),
                           method<&ndt::Map::set_stream>("map_set_stream"),
                           method<&ndt::Map::parameters>("map_parameters"),
                           method<&ndt::Map::insert>("map_insert"),
                           method<&ndt::Map::forget_beyond>("map_forget_beyond"),
                           method<&ndt::Map::means>("map_means"),
                           method<&ndt::Map::save>("map_save"),
                           function<map_load>("map_load"),

                           function<create<ndt::Tracker, ndt::TrackerParameters>>("tracker_create"),
                           method<&ndt::Tracker::execution>("tracker_execution"),
                           function<wait_for<ndt::Tracker>>("tracker_wait"),
                           method<&ndt::Tracker::set_stream>("tracker_set_stream"),
                           method<&ndt::Tracker::map>("tracker_map"),
                           function<tracker_localise>("tracker_localise"),
                           function<tracker_track>("tracker_track"),
                           {}};

PyModuleDef definition{PyModuleDef_HEAD_INIT,
                       "voxpix._native",
                       nullptr,
                       -1,
                       functions,
                       nullptr,
                       nullptr,
                       nullptr,
                       nullptr};

template <class Error>
void add_error(PyObject* module, const std::string& name, PyObject* base, const char* about) {
  const std::string path = "voxpix." + name;
  error_class<Error> = checked(PyErr_NewExceptionWithDoc(path.c_str(), about, base, nullptr));
  checked(PyModule_AddObjectRef(module, name.c_str(), error_class<Error>));
}

PyObject* create_module() try {
  Object module = own(PyModule_Create(&definition));
  add_error<InvalidArgument>(module.get(), "InvalidArgument", PyExc_ValueError,
                             "A parameter or array that the call cannot work with.");
  add_error<Unavailable>(module.get(), "Unavailable", PyExc_RuntimeError,
                         "This build or this machine lacks what was asked for, such as a GPU.");
  add_error<CudaError>(module.get(), "CudaError", PyExc_RuntimeError,
                       "A CUDA call failed. The message names the call.");
  checked(PyModule_AddStringConstant(module.get(), "version", VOXPIX_VERSION));
  return module.release();
} catch (const PythonError&) {
  return nullptr;
}

}  // namespace
}  // namespace voxpix::python

PyMODINIT_FUNC PyInit__native() { return voxpix::python::create_module(); }
