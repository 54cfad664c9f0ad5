// Tells the tracker of the program's allocations, copies, launches and waits. CUPTI reports them at the driver's level,
// so a static runtime, a shared one and the driver API look alike.
#include <dlfcn.h>

#include <array>

#include "checker/devices/gpu/driver_calls.hpp"
#include "checker/devices/gpu/transfers.hpp"

namespace plumbline::devices::gpu {
namespace {

std::array<Subscription, 2048> subscriptions;

void on_driver_call(GpuDevice& gpu, const Subscription& subscription, const CUpti_CallbackData& call) {
  if (call.callbackSite != subscription.site) return;
  if (subscription.site == CUPTI_API_EXIT && *static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS)
    return;
  if (Inside::now() && !subscription.allocates && !subscription.frees) return;

  const Event event{gpu,
                    call.functionParams,
                    subscription.per_thread,
                    subscription.async,
                    subscription.second_version,
                    call.symbolName};
  const std::scoped_lock lock(event.gpu.tracker.mutex);
  if (subscription.frees) event.gpu.libraries_own.erase(event.as<cuMemFree_v2_params>().dptr);
  if (Inside::now()) {
    if (subscription.allocates) event.gpu.libraries_own.insert(*event.as<cuMemAlloc_v2_params>().dptr);
    return;
  }
  const Inside inside;
  event.gpu.on_wait();
  subscription.handler(event);
}

void on_runtime_call(GpuDevice& gpu, const CUpti_CallbackData& call) {
  const auto failure = call.callbackSite == CUPTI_API_EXIT && !Inside::now() ? failure_of(call) : std::nullopt;
  if (!failure || state::is_vendors(state::current_stack())) return;
  const Inside inside;
  const std::scoped_lock lock(gpu.tracker.mutex);
  gpu.tracker.failed(*failure);
}

void CUPTIAPI on_call(void* device, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  GpuDevice& gpu = *static_cast<GpuDevice*>(device);
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  domain == CUPTI_CB_DOMAIN_DRIVER_API ? on_driver_call(gpu, subscriptions[id], call) : on_runtime_call(gpu, call);
}

/// The program's own copy if it has one, since two cannot run side by side; otherwise one that suits the driver.
void* load_cupti() {
  int version = 0;
  DRIVER(cuDriverGetVersion)(&version);
  for (const int mode : {RTLD_NOLOAD, 0})
    for (int major = version / 1000; major >= 12; --major)
      for (const std::string& folder :
           {std::string(), std::string(PLUMBLINE_CUPTI_DIR "/"), std::string("/usr/local/cuda/lib64/"),
            std::string("/usr/local/cuda/extras/CUPTI/lib64/")})
        if (void* library = dlopen((folder + "libcupti.so." + std::to_string(major)).c_str(), RTLD_NOW | mode))
          return library;
  return nullptr;
}

}  // namespace

#define CUPTI(function) reinterpret_cast<decltype(&(function))>(dlsym(cupti, #function))

std::optional<std::string> subscribe(GpuDevice& device) {
  void* cupti = load_cupti();
  if (cupti == nullptr) return "CUPTI (libcupti.so) was not found on the library path";
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult result = CUPTI(cuptiSubscribe)(&subscriber, on_call, &device);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) return "CUPTI is taken by a profiler or debugger";
  if (result != CUPTI_SUCCESS) return "CUPTI did not start (error " + std::to_string(result) + ")";
  // Functions are found by name, so that those of a newer driver are watched as well.
  for (CUpti_CallbackId id = 1; id < subscriptions.size(); ++id) {
    const auto name_in = [&](CUpti_CallbackDomain domain) {
      const char* name = nullptr;
      return CUPTI(cuptiGetCallbackName)(domain, id, &name) == CUPTI_SUCCESS && name != nullptr ? name : "";
    };
    if (is_transfer(name_in(CUPTI_CB_DOMAIN_RUNTIME_API)))
      CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, id);
    subscriptions[id] = subscription_for(name_in(CUPTI_CB_DOMAIN_DRIVER_API));
    if (subscriptions[id].handler != nullptr) CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  return std::nullopt;
}

}  // namespace plumbline::devices::gpu
