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

/// A library object that Python owns, in a capsule.
template <class T>
struct Owned {
  T* object;
  T* operator->() const { return object; }
};

template <class T>
struct Convert<Owned<T>> {
  static Owned<T> load(PyObject* capsule) {
    return {static_cast<T*>(checked(PyCapsule_GetPointer(capsule, typeid(T).name())))};
  }
  static Object dump(Owned<T> owned) {
    return own(PyCapsule_New(owned.object, typeid(T).name(), [](PyObject* capsule) {
      delete static_cast<T*>(PyCapsule_GetPointer(capsule, typeid(T).name()));
    }));
  }
};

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
    PyErr_SetString(error_class<InvalidArgument>, error.what());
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
