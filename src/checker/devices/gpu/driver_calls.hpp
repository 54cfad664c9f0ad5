// What each of the driver's functions means to the tracker.
#pragma once

#include <cupti.h>

#include "checker/devices/gpu/gpu_device.hpp"

namespace plumbline::devices::gpu {

/// A driver call that has just succeeded, or that is about to end something.
struct Event {
  GpuDevice& gpu;
  const void* parameters;
  bool per_thread;
  bool async;
  bool second_version;
  const char* symbol;  ///< Of the kernel, in a launch.

  template <class Parameters> [[nodiscard]] const Parameters& as() const {
    return *static_cast<const Parameters*>(parameters);
  }

  [[nodiscard]] state::Stream stream(CUstream handle) const {
    return gpu.stream(handle == nullptr && per_thread ? state::per_thread_stream : reinterpret_cast<Address>(handle));
  }
  /// For calls whose asynchronous form has one more parameter, which the other form's must not be read for.
  [[nodiscard]] state::Stream stream_if_async(const CUstream& handle) const { return stream(async ? handle : nullptr); }
};

using Handler = void (*)(const Event&);

struct Subscription {
  Handler handler = nullptr;
  CUpti_ApiCallbackSite site = CUPTI_API_EXIT;
  bool per_thread = false;
  bool async = false;
  bool second_version = false;
  bool allocates = false;
  bool frees = false;
};

/// Without a handler if the function of that name is of no interest.
Subscription subscription_for(std::string_view name);

}  // namespace plumbline::devices::gpu
