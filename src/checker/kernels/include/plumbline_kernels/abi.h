// What a program built by `plumbline nvcc` and the CPU device know of each other.
#pragma once

#include <driver_types.h>
#include <stddef.h>  // NOLINT(modernize-deprecated-headers): programs expect these names outside std.
#include <stdint.h>  // NOLINT(modernize-deprecated-headers)
#include <vector_types.h>

namespace plumbline::kernel {

/// A program asks cudaGetExportTable for the Services by this name. Any change to this file needs a new one.
inline constexpr cudaUUID_t services_name{"plumbline abi 2"};

inline constexpr unsigned warp_size = 32;

struct Exchange {
  unsigned lanes;  ///< Those that took part.
  unsigned long long values[warp_size];
};

/// Addresses that an instruction may use without asking the device again. They are signed, so that no access fits in
/// zeros.
struct Window {
  intptr_t begin;
  intptr_t end;
};

/// No two accesses within a kilobyte of code share a window, since the call before each takes five bytes.
inline constexpr size_t window_count = 256;
constexpr size_t window_of(uintptr_t site) { return site / 4 % window_count; }

/// The same for an instruction that must also set a mark for each byte that it touches.
struct MarkedWindow {
  Window window;
  uintptr_t site;
  intptr_t to_marks;  ///< From an address to its mark.
};

struct Windows {
  Window plain[window_count];
  MarkedWindow marked[window_count];
};

/// The signs that a thread is waiting for another.
struct Polls {
  const void* address;  ///< Of its last atomic operation.
  unsigned short idle;  ///< Such operations in a row that changed nothing there.
  unsigned short all;   ///< Atomic and volatile accesses of any kind.
};

/// What a thread of the host holds for the device. The program defines it, so that reading it costs no call.
struct ThreadState {
  Windows* windows;     ///< Null while accesses are the host's.
  void* block;          ///< The device's record of the running block. Null outside a kernel.
  uintptr_t last_site;  ///< Of the kernel thread's latest access.
  unsigned rank;
  Polls polls;
  bool ran_to_end;  ///< The thread has left its kernel by the closing brace, not by `return`.
  bool on_device;
};

struct ThreadVariables {
  ThreadState* state;
  bool* in_kernel;
  uint3* thread_index;
  uint3* block_index;
  uint3* block_size;
  uint3* grid_size;
};

struct Parameter {
  size_t bytes;
  size_t alignment;
};

/// What the source says of a kernel.
struct Description {
  const void* address;
  const char* name;
  unsigned most_threads;  ///< From __launch_bounds__, or 0.
};

struct Kernel {
  Description description;
  void (*call)(const void* address, void* const* arguments);
  const Parameter* parameters;
  size_t parameter_count;
  ThreadVariables (*variables)();
};

struct Access {
  uintptr_t address;
  size_t bytes;
  uintptr_t site;  ///< A return address just before the instruction.
  bool writes;
  bool synchronizes;  ///< It is atomic or volatile.
};

enum class Space : uint8_t { global, managed, constant, shared, local };

/// Arithmetic that C++ leaves undefined, and in which a GPU and this processor differ.
enum class Arithmetic : uint8_t { division, shift, conversion, no_value };

/// Those that switch threads are `noexcept`, so that the program can pass its calls on with a jump.
struct Services {
  void (*add_kernel)(const Kernel& kernel);
  void (*add_variable)(const void* address, size_t bytes, const char* name, Space space, bool is_const);
  void (*pass_from_host)(const void* address, const char* routine);

  /// For an access outside its window. Does not return if it is a fault.
  void (*check)(const Access& access);
  /// `whole`: the access is to all of the misaligned object, and not to one member.
  void (*misaligned)(const Access& access, size_t alignment, const char* type, bool whole);
  void (*undefined)(Arithmetic arithmetic, uintptr_t site);
  /// Does not return.
  void (*overrun_local)(const char* name, long long index, size_t extent, uintptr_t site);

  /// A null key gives the launch's dynamic memory.
  void* (*shared_memory)(const void* key, const char* name, size_t bytes);
  bool (*is_shared)(const void* address);
  /// Managed memory counts as global.
  Space (*space_of)(const void* address);
  unsigned (*barrier)(void* block, bool vote, int line, uintptr_t site) noexcept;
  void (*grid_barrier)(uintptr_t site);
  void (*partial_barrier)(unsigned number, unsigned threads, uintptr_t site);
  bool (*is_cooperative)();
  const Exchange& (*exchange)(void* block, unsigned mask, unsigned long long value, uintptr_t site) noexcept;
  /// Waits for the lanes that are on their way to the same place, which `frame` and its callers give. `access` is the
  /// volatile one that follows, or has no bytes.
  unsigned (*converge)(void* block, const void* frame, const Access& access);
  /// `polled` is the address that the thread is waiting on, or 0.
  void (*pause)(uintptr_t polled);

  void (*print)(const char* text);
  void (*add_to_heap)(const void* start, size_t bytes);
  void (*remove_from_heap)(const void* start);
  /// These two do not return. `message` may be null.
  void (*abort_kernel)(cudaError_t error, const char* message);
  void (*refuse)(const char* feature);

  void (*enter_device)(const char* name, cudaStream_t stream, ThreadVariables variables);
  void (*leave_device)();
};

}  // namespace plumbline::kernel
