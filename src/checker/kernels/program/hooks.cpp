// The calls that GCC puts before each access under -fsanitize=thread, and before undefined arithmetic under
// -fsanitize=undefined. The sanitizers' own libraries are not used.
#include "checker/kernels/program/state.hpp"

namespace plumbline::kernel {
namespace {

/// A thread that finds an atomic variable unchanged this often may be waiting for another, and gives way.
constexpr unsigned polls_before_pause = 32;
/// A loop that waits may also write, read several variables or pass barriers. Then only its length shows.
/// This is a prime, so that the pauses do not all come at one place in the loop.
constexpr unsigned accesses_before_pause = 4099;

void count_access() {
  if (++plumbline_thread.polls.all < accesses_before_pause) return;
  plumbline_thread.polls.all = 0;
  services().pause(0);
}

/// Old code relies on a warp's volatile accesses going in step, so each waits for the lanes that are on their way to
/// it.
[[gnu::always_inline]] inline void before_volatile(const void* address, size_t bytes, const void* caller, bool writes,
                                                   const void* frame) {
  check_access(address, bytes, caller, writes, true);
  if (!plumbline_in_kernel || plumbline_thread.windows == nullptr) return;
  count_access();
  const Access access{reinterpret_cast<uintptr_t>(address), bytes, reinterpret_cast<uintptr_t>(caller), writes, true};
  services().converge(plumbline_thread.block, frame, access);
}

template <class T> void before_atomic(const T* address, const void* caller, bool writes) {
  const auto number = reinterpret_cast<uintptr_t>(address);
  check_access(address, sizeof(T), caller, writes, true);
  if (number % sizeof(T) != 0 && plumbline_thread.windows != nullptr)
    services().misaligned({number, sizeof(T), reinterpret_cast<uintptr_t>(caller), writes, true}, sizeof(T),
                          "an atomic variable", true);
}

void after_atomic(const void* address, bool is_idle) {
  if (!plumbline_in_kernel) return;
  Polls& polls = plumbline_thread.polls;
  polls.idle = is_idle && address == polls.address ? polls.idle + 1 : 0;
  polls.address = address;
  if (polls.idle < polls_before_pause) {
    count_access();
  } else {
    polls = {};
    services().pause(reinterpret_cast<uintptr_t>(address));
  }
}

/// A weak one that succeeds ends an update, such as atomicMax, which is no wait even if it changes nothing.
template <class T> bool compare_and_swap(T* address, T* expected, T value, bool is_weak, const void* caller) {
  before_atomic(address, caller, true);
  const bool swapped = __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  after_atomic(address, !swapped || (*expected == value && !is_weak));
  return swapped;
}

// The layouts that the two sanitizers' libraries share with GCC and Clang.
struct TypeName {
  uint16_t kind;
  uint16_t size;
  char text[1];
};

struct Mismatch {
  const char* file;
  uint32_t line;
  uint32_t column;
  const TypeName* type;
  uint8_t log2_alignment;
  enum : uint8_t { load, store, reference, member } use;
};

void on_undefined(Arithmetic arithmetic, const void* caller) {
  if (plumbline_thread.windows != nullptr) services().undefined(arithmetic, reinterpret_cast<uintptr_t>(caller));
}

}  // namespace

// NOLINTBEGIN(*-reserved-identifier): the compiler's names.
#define HOOK extern "C" PLUMBLINE_WEAK __attribute__((visibility("hidden")))
#define CALLER __builtin_return_address(0)

#define ACCESSES(bytes)                                                                        \
  HOOK void __tsan_read##bytes(void* address) { check_access(address, bytes, CALLER, false); } \
  HOOK void __tsan_write##bytes(void* address) { check_access(address, bytes, CALLER, true); } \
  HOOK void __tsan_volatile_read##bytes(void* address) {                                       \
    before_volatile(address, bytes, CALLER, false, __builtin_frame_address(0));                \
  }                                                                                            \
  HOOK void __tsan_volatile_write##bytes(void* address) {                                      \
    before_volatile(address, bytes, CALLER, true, __builtin_frame_address(0));                 \
  }
ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)

HOOK void __tsan_read_range(void* address, size_t bytes) { check_access(address, bytes, CALLER, false); }
HOOK void __tsan_write_range(void* address, size_t bytes) { check_access(address, bytes, CALLER, true); }
HOOK void __tsan_vptr_update(void* address, void*) { check_access(address, sizeof(void*), CALLER, true); }
HOOK void __tsan_init() {}
HOOK void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
HOOK void __tsan_atomic_signal_fence(int) {}

#define UPDATE(bits, T, name, builtin, left)                      \
  HOOK T __tsan_atomic##bits##_##name(T* address, T value, int) { \
    before_atomic(address, CALLER, true);                         \
    const T found = builtin(address, value, __ATOMIC_SEQ_CST);    \
    after_atomic(address, found == static_cast<T>(left));         \
    return found;                                                 \
  }
#define SWAP(bits, T, strength, is_weak)                                                                    \
  HOOK bool __tsan_atomic##bits##_compare_exchange_##strength(T* address, T* expected, T value, int, int) { \
    return compare_and_swap(address, expected, value, is_weak, CALLER);                                     \
  }
#define ATOMICS(bits, T)                                             \
  HOOK T __tsan_atomic##bits##_load(const T* address, int) {         \
    before_atomic(address, CALLER, false);                           \
    after_atomic(address, true);                                     \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);               \
  }                                                                  \
  HOOK void __tsan_atomic##bits##_store(T* address, T value, int) {  \
    before_atomic(address, CALLER, true);                            \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);              \
  }                                                                  \
  UPDATE(bits, T, exchange, __atomic_exchange_n, value)              \
  UPDATE(bits, T, fetch_add, __atomic_fetch_add, found + value)      \
  UPDATE(bits, T, fetch_sub, __atomic_fetch_sub, found - value)      \
  UPDATE(bits, T, fetch_and, __atomic_fetch_and, found& value)       \
  UPDATE(bits, T, fetch_or, __atomic_fetch_or, found | value)        \
  UPDATE(bits, T, fetch_xor, __atomic_fetch_xor, found ^ value)      \
  UPDATE(bits, T, fetch_nand, __atomic_fetch_nand, ~(found & value)) \
  SWAP(bits, T, strong, false)                                       \
  SWAP(bits, T, weak, true)
// NOLINTBEGIN(readability-non-const-parameter): the built-in functions write through them.
ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)
// NOLINTEND(readability-non-const-parameter)

HOOK void __ubsan_handle_type_mismatch_v1(const Mismatch* mismatch, uintptr_t address) {
  const bool whole = mismatch->use == Mismatch::load || mismatch->use == Mismatch::store;
  if (plumbline_thread.windows == nullptr || (!whole && mismatch->use != Mismatch::member)) return;
  services().misaligned({address, 1, reinterpret_cast<uintptr_t>(CALLER), mismatch->use == Mismatch::store, false},
                        size_t{1} << mismatch->log2_alignment, mismatch->type->text, whole);
}
HOOK void __ubsan_handle_divrem_overflow(void*, void*, void*) { on_undefined(Arithmetic::division, CALLER); }
HOOK void __ubsan_handle_shift_out_of_bounds(void*, void*, void*) { on_undefined(Arithmetic::shift, CALLER); }
HOOK void __ubsan_handle_float_cast_overflow(void*, void*) { on_undefined(Arithmetic::conversion, CALLER); }
HOOK void __ubsan_handle_missing_return(void*) { refuse("a function that ends without returning its value"); }
// NOLINTEND(*-reserved-identifier)

}  // namespace plumbline::kernel
