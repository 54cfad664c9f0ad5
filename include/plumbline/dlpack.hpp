// Views of DLPack tensors, as PyTorch, CuPy, JAX and NumPy export them. The tensor's owner must outlive the view.
// A view of a GPU tensor is ordered with CUDA's legacy default stream; on() moves it to another.
#pragma once

#include <plumbline/plumbline.hpp>

#ifndef DLPACK_DLPACK_H_  // a framework's own copy of the header serves as well
#include <dlpack/dlpack.h>
#endif

#include <cstddef>
#include <string>

namespace plumbline {

namespace detail {

inline Device device_of(const DLTensor& tensor) {
  const DLDeviceType type = tensor.device.device_type;
  if (type == kDLCPU || type == kDLCUDAHost) return Device::cpu();
  if (type == kDLCUDA || type == kDLCUDAManaged) return Device::gpu(tensor.device.device_id);
  throw Error(ErrorCode::no_device, "view: the tensor has DLPack device type " + std::to_string(type) +
                                        "; move it to the CPU or to a CUDA device");
}

inline std::string name_of(DLDataType type) {
  std::string kind = "type code " + std::to_string(type.code) + " of width ";
  if (type.code == kDLFloat) kind = "float";
  if (type.code == kDLComplex) kind = "complex";
  return kind + std::to_string(type.bits) + (type.lanes == 1 ? "" : "x" + std::to_string(type.lanes));
}

template <class Element> Element* first_element(const DLTensor& tensor, int dimensions) {
  const DLDataType wanted{std::is_floating_point_v<Element> ? kDLFloat : kDLComplex, 8 * sizeof(Element), 1};
  if (tensor.dtype.code != wanted.code || tensor.dtype.bits != wanted.bits || tensor.dtype.lanes != 1) {
    throw Error(ErrorCode::invalid_argument,
                "view: the tensor holds " + name_of(tensor.dtype) + ", but " + name_of(wanted) + " was asked for");
  }
  if (tensor.ndim != dimensions) {
    throw Error(ErrorCode::shape_mismatch, "view: the tensor has ndim = " + std::to_string(tensor.ndim) +
                                               "; view_vector() takes 1, and view_matrix() takes 2");
  }
  return reinterpret_cast<Element*>(static_cast<std::byte*>(tensor.data) + tensor.byte_offset);
}

}  // namespace detail

/// Element is the type that the tensor must hold, const if it is only to be read.
template <class Element> VectorView<Element> view_vector(const DLTensor& tensor) {
  auto* first = detail::first_element<Element>(tensor, 1);
  return view(detail::device_of(tensor), first, tensor.shape[0], tensor.strides != nullptr ? tensor.strides[0] : 1);
}

template <class Element> MatrixView<Element> view_matrix(const DLTensor& tensor) {
  auto* first = detail::first_element<Element>(tensor, 2);
  const Strides strides =
      tensor.strides != nullptr ? Strides{tensor.strides[0], tensor.strides[1]} : Strides{tensor.shape[1], 1};
  return view(detail::device_of(tensor), first, tensor.shape[0], tensor.shape[1], strides);
}

}  // namespace plumbline
