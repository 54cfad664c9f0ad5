// One call of the library from Python: without the GIL, on the producer's stream, and with Python's exceptions.
#pragma once

#include "tensor.hpp"

#include <functional>
#include <optional>

namespace plumbline::python {

/// Where the work of a call goes on a GPU.
struct Queue {
  /// Takes a stream's handle, or None for a producer that has finished its work and cannot wait for a stream.
  static int parse(PyObject* handle, void* queue);

  Stream stream = nullptr;
  bool waits = false;
};

/// Converters for a number or None.
int parse_optional_real(PyObject* number, void* optional_double);
int parse_optional_index(PyObject* number, void* optional_index);

/// Calls action(device) on the tensor's device, with the GIL released. False if it has set a Python exception.
bool run(const Queue& queue, const Tensor& tensor, const std::function<void(Device)>& action);

/// The same for action(T{}, device), with the tensor's element type.
template <class Action> bool run_typed(const Queue& queue, const Tensor& tensor, const Action& action) {
  return run(queue, tensor, [&](Device device) { tensor.with_type([&](auto zero) { action(zero, device); }); });
}

/// How long this thread's calls have been in the library. It lets a benchmark tell what Python adds.
double seconds_in_library();

/// Capsules that own a C++ object. `name` tells the types apart.
template <class Object> struct Capsule {
  const char* name;

  [[nodiscard]] PyObject* wrap(Object object) const {
    auto* owned = new (std::nothrow) Object(std::move(object));
    if (owned == nullptr) return PyErr_NoMemory();
    PyObject* capsule = PyCapsule_New(owned, name, [](PyObject* self) {
      delete static_cast<Object*>(PyCapsule_GetPointer(self, PyCapsule_GetName(self)));
    });
    if (capsule == nullptr) delete owned;
    return capsule;
  }

  /// Null, with a Python exception, for any other object.
  [[nodiscard]] const Object* open(PyObject* capsule) const {
    return static_cast<const Object*>(PyCapsule_GetPointer(capsule, name));
  }
};

}  // namespace plumbline::python
