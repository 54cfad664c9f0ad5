#include "library/backend/backend.hpp"
#include "library/operations/checks.hpp"

#include <plumbline/device.hpp>

namespace plumbline {
namespace {

backend::Backend& open_gpu(int index, [[maybe_unused]] std::optional<Stream> stream) {
  constexpr detail::Checks checks("Device::gpu");
#if PLUMBLINE_HAS_GPU_BACKEND
  const int count = backend::gpu_count();
  if (index >= 0 && index < count) return backend::gpu_backend(index, stream);
  if (count > 0) checks.fail(ErrorCode::no_device, "index is {}, but the GPUs here run from 0 to {}", index, count - 1);
  const char* cause = "CUDA finds no GPU or no driver";
#else
  const char* cause = "this build has no GPU back end";
#endif
  checks.fail(ErrorCode::no_device, "there is no GPU {}: {}; use Device::cpu() or Device::automatic()", index, cause);
}

}  // namespace

Device Device::automatic() { return gpu_count() > 0 ? gpu() : cpu(); }
Device Device::cpu() { return Device(backend::cpu_backend()); }
Device Device::gpu(int index) { return Device(open_gpu(index, std::nullopt)); }
Device Device::gpu(int index, Stream stream) { return Device(open_gpu(index, stream)); }

int Device::gpu_count() {
#if PLUMBLINE_HAS_GPU_BACKEND
  return backend::gpu_count();
#else
  return 0;
#endif
}

bool Device::is_gpu() const { return index() >= 0; }
int Device::index() const { return backend_->gpu_index(); }
Stream Device::stream() const { return backend_->stream(); }
std::string Device::name() const { return backend_->name(); }

void Device::synchronize() const {
  backend_->wait();
  detail::throw_pending_fault(*backend_);
}

void Device::release_cached_memory() const { backend_->release_cached_memory(); }

}  // namespace plumbline
