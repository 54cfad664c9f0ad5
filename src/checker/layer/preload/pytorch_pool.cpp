// PyTorch's caching allocator reports every block that it hands out or takes back, whether a profiler runs or not. It
// does so under its own lock, and to a function in another library, so that this one can stand in front of it.
#include <cstdint>

#include "checker/layer/preload/preload.hpp"

/// c10::reportMemoryUsageToProfiler(void*, int64_t, size_t, size_t, c10::Device)
#define REPORT_MEMORY_USAGE "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"

namespace plumbline::preload {

// NOLINTNEXTLINE(misc-use-internal-linkage): the exported function could then not be.
struct TorchDevice {
  static constexpr std::int8_t cuda = 1;

  std::int8_t type;
  std::int8_t index;
};

/// `change` is the size of the block, and negative if it comes back.
INTERPOSED void on_torch_block(void* block, std::int64_t change, std::size_t allocated, std::size_t reserved,
                               TorchDevice device) asm(REPORT_MEMORY_USAGE);

void on_torch_block(void* block, std::int64_t change, std::size_t allocated, std::size_t reserved, TorchDevice device) {
  if (device.type == TorchDevice::cuda && change != 0)
    tell_of_piece({"PyTorch", reinterpret_cast<std::uint64_t>(block),
                   static_cast<std::uint64_t>(std::max<std::int64_t>(change, 0))});
  static std::atomic<void*> real = nullptr;
  if (real == nullptr) real = find_hidden(REPORT_MEMORY_USAGE);
  if (real != nullptr)
    reinterpret_cast<decltype(&on_torch_block)>(real.load())(block, change, allocated, reserved, device);
}

}  // namespace plumbline::preload
