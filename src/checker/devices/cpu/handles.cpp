// The three libraries' handles, which only keep settings. Their descriptors need no GPU, and stay the vendor's.
#include <cublasLt.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <set>

#include "checker/devices/cpu/replacements.hpp"

namespace plumbline::emulation {
namespace {

/// Never freed, so that a use after its destruction is recognised and harmless.
struct Handle {
  cudaStream_t stream = nullptr;
  int pointer_mode = 0;
  int math_mode = 0;
  int other_mode = 0;
};

constexpr int not_initialized = 1;  // In all three libraries.

std::set<Address>& handles() {
  static auto& all = *new std::set<Address>;
  return all;
}

template <class Status, class Pointer> Status create_handle(Pointer* result) {
  const LockedTracker locked;
  *result = reinterpret_cast<Pointer>(new Handle);
  handles().insert(reinterpret_cast<Address>(*result));
  return {};
}

template <class Status, class Pointer> Status destroy_handle(Pointer handle) {
  return static_cast<Status>(handle == nullptr ? not_initialized : 0);
}

template <auto field, class Status, class Pointer, class Value> Status set(Pointer handle, Value value) {
  if (handle != nullptr) reinterpret_cast<Handle*>(handle)->*field = value;
  return destroy_handle<Status>(handle);
}

template <auto field, class Status, class Pointer, class Value> Status get(Pointer handle, Value* value) {
  if (handle != nullptr) *value = static_cast<Value>(reinterpret_cast<Handle*>(handle)->*field);
  return destroy_handle<Status>(handle);
}

/// LAPACK converges fully, and counts no sweeps.
template <class Info, class T> cusolverStatus_t give_zero(cusolverDnHandle_t /*handle*/, Info /*info*/, T* result) {
  *result = 0;
  return CUSOLVER_STATUS_SUCCESS;
}

/// cublas.h cannot be included beside cuSOLVER's headers, so these few are unchecked.
void add_legacy(Replacements& table) {
  table["cublasGetError"] = reinterpret_cast<void*>(+[] { return std::exchange(legacy_status, 0); });
  table["cublasAlloc"] = reinterpret_cast<void*>(+[](int count, int width, void** pointer) {
    if (count <= 0 || width <= 0) return CUBLAS_STATUS_INVALID_VALUE;
    const bool made = allocate_device_memory(pointer, static_cast<std::size_t>(count) * width) == cudaSuccess;
    return made ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
  });
  table["cublasFree"] = reinterpret_cast<void*>(+[](void* pointer) {
    return free_device_memory(pointer) == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INTERNAL_ERROR;
  });
  add_ignored(table, {"cublasInit", "cublasShutdown", "cublasSetKernelStream"});
}

}  // namespace

thread_local int legacy_status = 0;

bool is_emulated_handle(Address handle) {
  const LockedTracker locked;
  return handles().contains(handle);
}

void add_handles(Replacements& table) {
  REPLACE(cublasCreate_v2, create_handle);
  REPLACE(cublasDestroy_v2, destroy_handle);
  REPLACE(cublasSetStream_v2, set<&Handle::stream>);
  REPLACE(cublasGetStream_v2, get<&Handle::stream>);
  REPLACE(cublasSetPointerMode_v2, set<&Handle::pointer_mode>);
  REPLACE(cublasGetPointerMode_v2, get<&Handle::pointer_mode>);
  REPLACE(cublasSetMathMode, set<&Handle::math_mode>);
  REPLACE(cublasGetMathMode, get<&Handle::math_mode>);
  REPLACE(cublasSetAtomicsMode, set<&Handle::other_mode>);
  REPLACE(cublasGetAtomicsMode, get<&Handle::other_mode>);
  add_legacy(table);
  REPLACE(cublasLtCreate, create_handle);
  REPLACE(cublasLtDestroy, destroy_handle);
  REPLACE(cublasLtMatmulAlgoGetHeuristic, [](auto, auto, auto, auto, auto, auto, auto, int, auto* results, int* count) {
    *results = {};
    *count = 1;
    return CUBLAS_STATUS_SUCCESS;
  });

  REPLACE(cusolverDnCreate, create_handle);
  REPLACE(cusolverDnDestroy, destroy_handle);
  REPLACE(cusolverDnSetStream, set<&Handle::stream>);
  REPLACE(cusolverDnGetStream, get<&Handle::stream>);
  REPLACE(cusolverDnXsyevjGetResidual, give_zero);
  REPLACE(cusolverDnXsyevjGetSweeps, give_zero);
  REPLACE(cusolverDnXgesvdjGetResidual, give_zero);
  REPLACE(cusolverDnXgesvdjGetSweeps, give_zero);

  REPLACE(cusparseCreate, create_handle);
  REPLACE(cusparseDestroy, destroy_handle);
  REPLACE(cusparseSetStream, set<&Handle::stream>);
  REPLACE(cusparseGetStream, get<&Handle::stream>);
  REPLACE(cusparseSetPointerMode, set<&Handle::pointer_mode>);
  REPLACE(cusparseGetPointerMode, get<&Handle::pointer_mode>);
  add_ignored(table, {"cublasSetWorkspace_v2", "cublasSetSmCountTarget", "cublasSetEmulationStrategy",
                      "cusolverDnSetDeterministicMode", "cusolverDnSetMathMode"});
}

}  // namespace plumbline::emulation
