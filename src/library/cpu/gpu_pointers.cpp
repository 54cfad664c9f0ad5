#include "library/cpu/gpu_pointers.hpp"

#include <plumbline/error.hpp>

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <atomic>

namespace plumbline::backend::cpu {
namespace {

// From the driver's binary interface. A build without CUDA has no cuda.h, but its callers may still use a GPU.
using GetAttributes = int(unsigned count, const int* names, void** values, const void* pointer);
constexpr int memory_type_attribute = 2;
constexpr int is_managed_attribute = 8;
constexpr int device_ordinal_attribute = 9;
constexpr unsigned device_memory_type = 2;

unsigned long long libraries_ever_loaded() {
  unsigned long long count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* result) {
        *static_cast<unsigned long long*>(result) = info->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

/// Null until the program has loaded the driver. Asking for a library searches the disk, so this asks only if some
/// library has been loaded since the last time.
GetAttributes* find_query() {
  static std::atomic<GetAttributes*> query = nullptr;
  static std::atomic<unsigned long long> asked_at = 0;
  if (query != nullptr) return query;
  const unsigned long long loaded = libraries_ever_loaded();
  if (loaded != asked_at) {
    if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
      query = reinterpret_cast<GetAttributes*>(dlsym(driver, "cuPointerGetAttributes"));
    asked_at = loaded;
  }
  return query;
}

}  // namespace

void refuse_gpu_pointer(const void* pointer) {
  GetAttributes* const query = find_query();
  if (query == nullptr) return;
  unsigned type = 0;
  unsigned managed = 0;
  int gpu = 0;
  const int names[] = {memory_type_attribute, is_managed_attribute, device_ordinal_attribute};
  void* values[] = {&type, &managed, &gpu};
  // A driver that has not been started answers with an error.
  if (query(std::size(names), names, values, pointer) != 0 || type != device_memory_type || managed != 0) return;
  throw Error(ErrorCode::device_mismatch,
              fmt::format("{0} is memory of gpu {1}, which the cpu cannot read; pass Device::gpu({1})", pointer, gpu));
}

}  // namespace plumbline::backend::cpu
