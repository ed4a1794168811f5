#pragma once

#include <Python.h>

#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include <voxpix/error.hpp>
#include <voxpix/pose.hpp>

// C++ values to Python's and back. It uses only the limited API of Python 3.10, so that one binary
// serves every later Python.
namespace voxpix::python {

/// Unwinds to the call's boundary once Python's own error is set.
struct PythonError {};

struct Decref {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Object = std::unique_ptr<PyObject, Decref>;

inline Object own(PyObject* object) {
  if (object == nullptr) throw PythonError{};
  return Object(object);
}

template <class T>
T checked(T value) {
  if (PyErr_Occurred() != nullptr) throw PythonError{};
  return value;
}

/// Has `load` for what Python passes in, and `dump` for what it gets back.
template <class T, class = void>
struct Convert;

template <class T>
T load(PyObject* object) {
  return Convert<T>::load(object);
}

template <class T>
Object dump(const T& value) {
  return Convert<T>::dump(value);
}

template <class T>
struct Convert<T, std::enable_if_t<std::is_floating_point_v<T>>> {
  static T load(PyObject* object) { return static_cast<T>(checked(PyFloat_AsDouble(object))); }
  static Object dump(T value) { return own(PyFloat_FromDouble(value)); }
};

template <class T>
struct Convert<T, std::enable_if_t<std::is_integral_v<T>>> {
  static T load(PyObject* object) {
    const long long value = checked(PyLong_AsLongLong(object));
    if ((std::is_unsigned_v<T> && value < 0) ||
        static_cast<long long>(static_cast<T>(value)) != value) {
      throw InvalidArgument(std::to_string(value) + " is out of range");
    }
    return static_cast<T>(value);
  }
  static Object dump(T value) { return own(PyLong_FromLongLong(value)); }
};

/// An address, as an int.
template <class T>
struct Convert<T*> {
  static T* load(PyObject* object) { return static_cast<T*>(checked(PyLong_AsVoidPtr(object))); }
};

template <class T>
struct Convert<std::optional<T>> {
  static std::optional<T> load(PyObject* object) {
    return object == Py_None ? std::nullopt : std::optional(python::load<T>(object));
  }
  static Object dump(const std::optional<T>& value) {
    return value ? python::dump(*value) : own(Py_NewRef(Py_None));
  }
};

template <class T>
struct Convert<std::vector<T>> {
  static std::vector<T> load(PyObject* object) {
    const Object items = own(PySequence_Tuple(object));
    std::vector<T> values;
    values.reserve(PyTuple_Size(items.get()));
    for (Py_ssize_t index = 0; index < PyTuple_Size(items.get()); ++index) {
      values.push_back(python::load<T>(PyTuple_GetItem(items.get(), index)));
    }
    return values;
  }
  static Object dump(const std::vector<T>& values) {
    Object items = own(PyTuple_New(values.size()));
    for (std::size_t index = 0; index < values.size(); ++index) {
      PyTuple_SetItem(items.get(), index, python::dump(values[index]).release());
    }
    return items;
  }
};

template <class T>
struct Convert<std::array<T, 3>> {
  static std::array<T, 3> load(PyObject* object) {
    const auto values = python::load<std::vector<T>>(object);
    if (values.size() != 3) {
      throw InvalidArgument("3 numbers are needed, not " + std::to_string(values.size()));
    }
    return {values[0], values[1], values[2]};
  }
  static Object dump(const std::array<T, 3>& values) {
    return python::dump(std::vector(values.begin(), values.end()));
  }
};

/// The bytes of its doubles, column by column.
template <int kRows, int kColumns, int kOptions, int kMaxRows, int kMaxColumns>
struct Convert<Eigen::Matrix<double, kRows, kColumns, kOptions, kMaxRows, kMaxColumns>> {
  template <class Matrix>
  static Object dump(const Matrix& matrix) {
    return own(PyByteArray_FromStringAndSize(reinterpret_cast<const char*>(matrix.data()),
                                             matrix.size() * sizeof(double)));
  }
};

template <>
struct Convert<Pose> {
  static Pose load(PyObject* object) {
    constexpr std::size_t kBytes = 16 * sizeof(double);
    if (checked(PyBytes_Size(object)) != kBytes) throw InvalidArgument("a pose has 16 doubles");
    Pose pose;
    std::memcpy(pose.data(), PyBytes_AsString(object), kBytes);
    return pose;
  }
  static Object dump(const Pose& pose) { return python::dump(pose.matrix()); }
};

/// Specialised with `kNames`, for an enumeration in its order, or with `kFields` for a struct.
template <class T>
struct Described {};

template <class T>
struct Convert<T, decltype(void(Described<T>::kNames))> {
  static T load(PyObject* object) {
    std::string choices;
    int index = 0;
    for (const char* name : Described<T>::kNames) {
      if (PyUnicode_Check(object) && PyUnicode_CompareWithASCIIString(object, name) == 0) {
        return static_cast<T>(index);
      }
      choices += (index++ == 0 ? "'" : ", '") + std::string(name) + "'";
    }
    const Object given = own(PyObject_Repr(object));
    throw InvalidArgument("the choices are " + choices + ", not " +
                          checked(PyUnicode_AsUTF8AndSize(given.get(), nullptr)));
  }
  static Object dump(T value) {
    return own(PyUnicode_FromString(Described<T>::kNames.at(static_cast<int>(value))));
  }
};

template <class Owner, class T>
struct Field {
  const char* name;
  T Owner::* member;

  /// An error gains the field's name.
  void read(PyObject* object, Owner& into) const {
    const Object attribute = own(PyObject_GetAttrString(object, name));
    try {
      into.*member = load<T>(attribute.get());
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(std::string(name) + ": " + error.what());
    } catch (const PythonError&) {
      PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
      PyErr_Fetch(&type, &value, &traceback);
      const std::array<Object, 3> held{Object(type), Object(value), Object(traceback)};
      PyErr_Format(type, "%s: %S", name, value);
      throw;
    }
  }

  void write(const Owner& from, PyObject* dictionary) const {
    checked(PyDict_SetItemString(dictionary, name, dump(from.*member).get()));
  }
};

template <class Owner, class T>
Field(const char*, T Owner::*) -> Field<Owner, T>;

/// From an object with those attributes, and to a dict.
template <class T>
struct Convert<T, decltype(void(Described<T>::kFields))> {
  static T load(PyObject* object) {
    T value;
    std::apply([&](auto... field) { (field.read(object, value), ...); }, Described<T>::kFields);
    return value;
  }
  static Object dump(const T& value) {
    Object fields = own(PyDict_New());
    std::apply([&](auto... field) { (field.write(value, fields.get()), ...); },
               Described<T>::kFields);
    return fields;
  }
};

}  // namespace voxpix::python
