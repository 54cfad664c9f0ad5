// What device code calls. Most of it is passed on to the device.
#include <printf.h>

#include <cassert>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <new>

#include "checker/kernels/program/state.hpp"

// <cassert> declares it only without NDEBUG. NOLINTNEXTLINE(*-reserved-identifier, *-redundant-declaration)
extern "C" [[noreturn]] void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;

#define CALL_SITE reinterpret_cast<uintptr_t>(__builtin_return_address(0))

namespace plumbline::kernel {

PLUMBLINE_WEAK bool on_device() noexcept { return plumbline_thread.on_device; }
PLUMBLINE_WEAK unsigned thread_rank() noexcept { return plumbline_thread.rank; }
PLUMBLINE_WEAK void reach_end() noexcept { plumbline_thread.ran_to_end = true; }

PLUMBLINE_WEAK void lack_value() noexcept {
  if (on_device()) services().undefined(Arithmetic::no_value, CALL_SITE);
}
PLUMBLINE_WEAK void overrun_local(const char* name, long long index, size_t extent) noexcept {
  if (on_device()) services().overrun_local(name, index, extent, CALL_SITE);
}

PLUMBLINE_WEAK void* shared_memory(const void* key, const char* name, size_t bytes) noexcept {
  return services().shared_memory(key, name, bytes);
}
PLUMBLINE_WEAK bool is_shared(const void* address) noexcept { return services().is_shared(address); }
PLUMBLINE_WEAK Space space_of(const void* address) noexcept { return services().space_of(address); }
PLUMBLINE_WEAK unsigned barrier(bool vote, int line) noexcept {
  return services().barrier(plumbline_thread.block, vote, line, CALL_SITE);
}
PLUMBLINE_WEAK void grid_barrier() noexcept { services().grid_barrier(CALL_SITE); }
PLUMBLINE_WEAK void partial_barrier(unsigned number, unsigned threads) noexcept {
  services().partial_barrier(number, threads, CALL_SITE);
}
PLUMBLINE_WEAK bool is_cooperative() noexcept { return services().is_cooperative(); }
PLUMBLINE_WEAK const Exchange& exchange(unsigned mask, unsigned long long value) noexcept {
  return services().exchange(plumbline_thread.block, mask, value, CALL_SITE);
}
PLUMBLINE_WEAK unsigned converged_lanes() noexcept {
  const Access none{};
  return services().converge(plumbline_thread.block, __builtin_frame_address(0), none);
}
PLUMBLINE_WEAK void meet_in_loop() noexcept {
  const Access none{};
  if (plumbline_in_kernel) services().converge(plumbline_thread.block, __builtin_frame_address(0), none);
}
PLUMBLINE_WEAK void pause() noexcept {
  if (plumbline_in_kernel) services().pause(0);
}

PLUMBLINE_WEAK void refuse(const char* feature) noexcept {
  services().refuse(feature);
  std::abort();
}

PLUMBLINE_WEAK void trap() noexcept {
  if (plumbline_in_kernel) services().abort_kernel(cudaErrorLaunchFailure, nullptr);
  std::abort();
}

PLUMBLINE_WEAK void fail_assertion(const char* condition, const char* file, unsigned line,
                                   const char* function) noexcept {
  char* message = nullptr;
  if (plumbline_in_kernel &&
      asprintf(&message, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file, line,
               function, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, condition) >= 0)
    services().abort_kernel(cudaErrorAssert, message);
  __assert_fail(condition, file, line, function);
}

PLUMBLINE_WEAK int print(const char* format, ...) noexcept {  // NOLINT(modernize-avoid-variadic-functions)
  std::va_list arguments;
  va_start(arguments, format);
  char* text = nullptr;
  const int length = on_device() ? vasprintf(&text, format, arguments) : std::vprintf(format, arguments);
  va_end(arguments);
  if (length < 0 || text == nullptr) return length;
  services().print(text);
  std::free(text);
  return static_cast<int>(parse_printf_format(format, 0, nullptr));  // A GPU counts arguments, not characters.
}

PLUMBLINE_WEAK void* copy_bytes(void* to, const void* from, size_t bytes) noexcept {
  if (bytes == 0) return to;
  // Reading and writing have a window each.
  const auto* caller = static_cast<const char*>(__builtin_return_address(0));
  check_access(from, bytes, caller - 4, false);
  check_access(to, bytes, caller, true);
  return std::memmove(to, from, bytes);
}

PLUMBLINE_WEAK void* fill_bytes(void* to, int value, size_t bytes) noexcept {
  if (bytes == 0) return to;
  check_access(to, bytes, __builtin_return_address(0), true);
  return std::memset(to, value, bytes);
}

PLUMBLINE_WEAK void* allocate(size_t bytes) noexcept {
  void* start = std::malloc(bytes);
  if (start != nullptr && on_device()) services().add_to_heap(start, bytes);
  return start;
}

PLUMBLINE_WEAK long read_clock() noexcept {
  if (!on_device()) return std::clock();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

PLUMBLINE_WEAK void release(void* start) noexcept {
  if (start != nullptr && on_device()) services().remove_from_heap(start);
  std::free(start);
}

}  // namespace plumbline::kernel

PLUMBLINE_WEAK void* operator new(size_t bytes, plumbline::kernel::Heap) {
  void* start = operator new(bytes);
  if (plumbline::kernel::on_device()) plumbline::kernel::services().add_to_heap(start, bytes);
  return start;
}

PLUMBLINE_WEAK void* operator new[](size_t bytes, plumbline::kernel::Heap heap) { return operator new(bytes, heap); }
