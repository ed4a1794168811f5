#pragma once

#include <exception>
#include <new>
#include <typeinfo>
#include <utility>
#include <variant>

#include "convert.hpp"

// A C++ function as a Python one, which runs without the GIL.
namespace voxpix::python {

/// The Python class of one of the library's exceptions. The module sets it when it is imported.
template <class Error>
inline PyObject* error_class = nullptr;

/// A library object in a capsule. A map may have further owners in C++.
template <class T>
struct Convert<std::shared_ptr<T>> {
  using Owner = std::shared_ptr<std::remove_const_t<T>>;

  static Owner* owner_in(PyObject* capsule) {
    return static_cast<Owner*>(PyCapsule_GetPointer(capsule, typeid(T).name()));
  }
  static Owner load(PyObject* capsule) { return *checked(owner_in(capsule)); }
  static Object dump(const std::shared_ptr<T>& object) {
    if (object == nullptr) return own(Py_NewRef(Py_None));
    return own(PyCapsule_New(new Owner(std::const_pointer_cast<std::remove_const_t<T>>(object)),
                             typeid(T).name(),
                             [](PyObject* capsule) { delete owner_in(capsule); }));
  }
};

template <class T>
using Owned = const std::shared_ptr<T>&;

template <>
struct Convert<std::monostate> {
  static Object dump(std::monostate) { return own(Py_NewRef(Py_None)); }
};

/// No destructor takes the GIL back: while Python shuts down, that unwinds a daemon thread.
template <class Work>
auto without_gil(Work work) {
  std::optional<decltype(work())> result;
  std::exception_ptr error;
  PyThreadState* state = PyEval_SaveThread();
  try {
    result = work();
  } catch (...) {
    error = std::current_exception();
  }
  PyEval_RestoreThread(state);
  if (error) std::rethrow_exception(error);
  return *std::move(result);
}

template <class... Values, std::size_t... kIndices>
std::tuple<Values...> load_all([[maybe_unused]] PyObject* const* arguments,
                               std::index_sequence<kIndices...>) {
  return {load<Values>(arguments[kIndices])...};
}

template <class Result, class... Parameters>
Object invoke(Result (*function)(Parameters...), PyObject* const* arguments, Py_ssize_t count) {
  if (count != sizeof...(Parameters)) throw InvalidArgument("wrong number of arguments");
  const auto values =
      load_all<std::decay_t<Parameters>...>(arguments, std::index_sequence_for<Parameters...>{});
  return dump(without_gil([&] {
    if constexpr (std::is_void_v<Result>) {
      std::apply(function, values);
      return std::monostate{};
    } else {
      return std::apply(function, values);
    }
  }));
}

template <auto kFunction>
PyObject* call(PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count) {
  try {
    return invoke(kFunction, arguments, count).release();
  } catch (const PythonError&) {
    return nullptr;
  } catch (const InvalidArgument& error) {
    // The message may hold a file's name, which need not be UTF-8.
    const Object message(PyUnicode_DecodeFSDefault(error.what()));
    PyErr_SetObject(error_class<InvalidArgument>, message.get());
  } catch (const Unavailable& error) {
    PyErr_SetString(error_class<Unavailable>, error.what());
  } catch (const CudaError& error) {
    PyErr_SetString(error_class<CudaError>, error.what());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

template <auto kFunction>
PyMethodDef function(const char* name) noexcept {
  const auto erased = reinterpret_cast<void (*)()>(call<kFunction>);
  return {name, reinterpret_cast<PyCFunction>(erased), METH_FASTCALL, nullptr};
}

}  // namespace voxpix::python
