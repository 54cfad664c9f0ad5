#include "tensor.hpp"

#include <string>

namespace plumbline::python {
namespace {

/// What a capsule of DLPack 1 holds. The header of version 0.6, which distributions still ship, lacks it.
struct VersionedTensor {
  std::uint32_t major;
  std::uint32_t minor;
  void* owner;
  void (*release)(VersionedTensor*);
  std::uint64_t flags;
  DLTensor tensor;
};

std::string place_of(int gpu) { return gpu < 0 ? "the cpu" : "gpu " + std::to_string(gpu); }

}  // namespace

int Tensor::parse(PyObject* capsule, void* tensor) {
  const DLTensor*& found = static_cast<Tensor*>(tensor)->tensor_;
  if (capsule == Py_None) return 1;
  if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
    const auto* versioned = static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
    if (versioned->major == 1) found = &versioned->tensor;
  } else if (PyCapsule_IsValid(capsule, "dltensor")) {
    found = &static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"))->dl_tensor;
  }
  if (found == nullptr) PyErr_SetString(PyExc_TypeError, "expected an unused capsule of DLPack 0 or 1");
  return found != nullptr ? 1 : 0;
}

int Tensor::gpu() const {
  const DLDevice device = described().device;
  if (device.device_type == kDLCPU || device.device_type == kDLCUDAHost) return -1;
  if (device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged) return device.device_id;
  throw Error(ErrorCode::device_mismatch, "an array is on a device of DLPack type " +
                                              std::to_string(device.device_type) +
                                              "; move it to the CPU or to a CUDA device");
}

Index Tensor::stride(int axis) const {
  if (axis > dimensions()) return 0;
  if (tensor_->strides == nullptr) return axis == 1 ? 1 : stride(axis - 1) * extent(axis - 1);
  // CuPy divides its strides in bytes as unsigned numbers, which makes a negative one huge. This undoes that.
  const Index bytes = tensor_->dtype.bits / 8;
  return static_cast<Index>(static_cast<std::uint64_t>(tensor_->strides[dimensions() - axis]) * bytes) / bytes;
}

void Tensor::require(bool condition, const char* complaint) {
  if (!condition) throw Error(ErrorCode::invalid_argument, std::string("an array ") + complaint);
}

void Tensor::require_on(Device device) const {
  if (gpu() != device.index())
    throw Error(ErrorCode::device_mismatch, "one array is on " + place_of(gpu()) + " and another on " +
                                                place_of(device.index()) + "; move them to one device");
}

}  // namespace plumbline::python
