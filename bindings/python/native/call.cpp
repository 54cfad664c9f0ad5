#include "call.hpp"

#include <chrono>

namespace plumbline::python {
namespace {

using Clock = std::chrono::steady_clock;

thread_local Clock::duration time_in_library{};

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  /// No destructor does this: Python ends a daemon thread here by unwinding, once the interpreter is shutting down.
  void end() {
    time_in_library += Clock::now() - start_;
    PyEval_RestoreThread(state_);
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
  Clock::time_point start_ = Clock::now();
};

void perform(const Queue& queue, const Tensor& tensor, const std::function<void(Device)>& action) {
  const Device device = tensor.gpu() < 0 ? Device::cpu() : Device::gpu(tensor.gpu(), queue.stream);
  try {
    action(device);
  } catch (...) {
    // Work that is still queued may use arrays that the producer is about to free.
    if (queue.waits) device.synchronize();
    throw;
  }
  if (queue.waits) device.synchronize();
}

void set_exception(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    PyObject* errors = PyImport_ImportModule("plumbline._errors");
    if (errors == nullptr) return;
    Py_DecRef(PyObject_CallMethod(errors, "raise_error", "is", static_cast<int>(error.code()), error.what()));
    Py_DecRef(errors);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

}  // namespace

int Queue::parse(PyObject* handle, void* queue) {
  const bool waits = handle == Py_None;
  *static_cast<Queue*>(queue) = {waits ? nullptr : static_cast<Stream>(PyLong_AsVoidPtr(handle)), waits};
  return PyErr_Occurred() == nullptr ? 1 : 0;
}

int parse_optional_real(PyObject* number, void* optional_double) {
  if (number != Py_None) *static_cast<std::optional<double>*>(optional_double) = PyFloat_AsDouble(number);
  return PyErr_Occurred() == nullptr ? 1 : 0;
}

int parse_optional_index(PyObject* number, void* optional_index) {
  if (number != Py_None) *static_cast<std::optional<Index>*>(optional_index) = PyLong_AsLongLong(number);
  return PyErr_Occurred() == nullptr ? 1 : 0;
}

bool run(const Queue& queue, const Tensor& tensor, const std::function<void(Device)>& action) {
  std::exception_ptr failure;
  WithoutGil released;
  try {
    perform(queue, tensor, action);
  } catch (...) {
    failure = std::current_exception();
  }
  released.end();
  if (failure) set_exception(failure);
  return !failure;
}

double seconds_in_library() { return std::chrono::duration<double>(time_in_library).count(); }

}  // namespace plumbline::python
