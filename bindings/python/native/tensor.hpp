// An array that Python has handed over in a DLPack capsule, and the library's views of it.
#pragma once

#include <Python.h>

#include <plumbline/batch.hpp>

#include <dlpack/dlpack.h>

namespace plumbline::python {

/// It borrows from the capsule, which the caller's arguments keep alive and which frees the tensor afterwards.
class Tensor {
 public:
  /// A converter for PyArg_ParseTuple's "O&". None leaves the tensor absent.
  static int parse(PyObject* capsule, void* tensor);

  explicit operator bool() const { return tensor_ != nullptr; }

  /// The GPU's number; -1 for the CPU.
  [[nodiscard]] int gpu() const;
  [[nodiscard]] int dimensions() const { return described().ndim; }
  /// Axes count from the last, which is 1. One that the tensor lacks has extent 1, as in broadcasting.
  [[nodiscard]] Index extent(int axis) const { return axis > dimensions() ? 1 : tensor_->shape[dimensions() - axis]; }
  /// In elements. It is 0 along an axis that the tensor lacks.
  [[nodiscard]] Index stride(int axis) const;

  template <class T> [[nodiscard]] bool holds() const {
    const DLDataType type = described().dtype;
    constexpr DLDataTypeCode real_code = std::is_integral_v<T> ? kDLInt : kDLFloat;
    constexpr std::uint8_t code = std::is_arithmetic_v<T> ? real_code : kDLComplex;
    return type.code == code && type.bits == 8 * sizeof(T) && type.lanes == 1;
  }

  /// Calls action(T{}) with the element type.
  template <class Action> void with_type(const Action& action) const {
    if (holds<float>()) return action(float{});
    if (holds<double>()) return action(double{});
    if (holds<std::complex<float>>()) return action(std::complex<float>{});
    action(std::complex<double>{});
  }

  template <class T> [[nodiscard]] T* data(Device device) const {
    require(holds<T>(), "has the wrong element type");
    require_on(device);
    return reinterpret_cast<T*>(static_cast<std::byte*>(tensor_->data) + tensor_->byte_offset);
  }

  /// The elements of a vector without gaps.
  template <class T> [[nodiscard]] T* contiguous(Device device) const {
    require(dimensions() == 1 && (extent(1) <= 1 || stride(1) == 1), "is not a contiguous vector");
    return data<T>(device);
  }

  template <class T> [[nodiscard]] VectorView<T> vector(Device device) const {
    require(dimensions() == 1, "is not a vector");
    return view(device, data<T>(device), extent(1), stride(1));
  }

  /// A vector is one column.
  template <class T> [[nodiscard]] MatrixView<T> matrix(Device device) const {
    if (dimensions() == 1) return MatrixView<T>(vector<T>(device).dense());
    require(dimensions() == 2, "is not a matrix");
    return view(device, data<T>(device), extent(2), extent(1), Strides{stride(2), stride(1)});
  }

  /// For what the package's Python code has promised.
  static void require(bool condition, const char* complaint);

 private:
  [[nodiscard]] const DLTensor& described() const {
    require(tensor_ != nullptr, "is missing");
    return *tensor_;
  }
  void require_on(Device device) const;

  const DLTensor* tensor_ = nullptr;
};

}  // namespace plumbline::python
