// Stand-ins for the libraries' handles, which only keep settings. Their descriptors need no GPU, and stay the vendor's.
#pragma once

#include <set>

#include "checker/devices/cpu/replacements.hpp"

namespace plumbline::devices::cpu {

/// Never freed, so that a use after its destruction is recognised and harmless.
struct Handle {
  cudaStream_t stream = nullptr;
  int pointer_mode = 0;
  int math_mode = 0;
  int other_mode = 0;
};

inline constexpr int not_initialized = 1;  // In cuBLAS, cuSOLVER and cuSPARSE alike.

/// The vendor's library must never see one of these. Hold the tracker's mutex.
inline std::set<Address>& handles() {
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

}  // namespace plumbline::devices::cpu
