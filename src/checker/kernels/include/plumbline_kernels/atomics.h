// The atomic functions. They are templates, so that a program's own overload, such as atomicMax of floats, is
// preferred. Each takes just the types that CUDA's does, and every scope is the whole process.
#pragma once

#include <plumbline_kernels/memory.h>

#include <type_traits>

namespace plumbline::kernel::atomic {

template <class T, class... Types> using OneOf = std::enable_if_t<(std::is_same_v<T, Types> || ...), T>;
template <class T, class... More> using Word = OneOf<T, int, unsigned, unsigned long long, More...>;

// Replaces the value by `next` of it, and gives the old one.
template <class T, class Next> T update(T* address, Next next) {
  using Bits = std::conditional_t<sizeof(T) == 2, short, std::conditional_t<sizeof(T) == 4, int, long long>>;
  auto* bits = reinterpret_cast<Bits*>(address);
  Bits old = __atomic_load_n(bits, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(bits, &old, __builtin_bit_cast(Bits, T(next(__builtin_bit_cast(T, old)))), true,
                                      __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
  }
  return __builtin_bit_cast(T, old);
}

inline float flushed(float x) { return __builtin_fabsf(x) < __FLT_MIN__ ? __builtin_copysignf(0, x) : x; }

template <class T> T add(T* address, T value) {
  if constexpr (std::is_integral_v<T>) {
    return __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST);
  } else if constexpr (std::is_same_v<T, double>) {
    return update(address, [=](T old) { return old + value; });
  } else if constexpr (std::is_same_v<T, float>) {
    // The adders of global memory flush subnormal numbers to zero.
    return update(address,
                  [=](T old) { return __isShared(address) ? old + value : flushed(flushed(old) + flushed(value)); });
  } else if constexpr (std::is_same_v<T, float2>) {
    return {add(&address->x, value.x), add(&address->y, value.y)};
  } else {
    return {add(&address->x, value.x), add(&address->y, value.y), add(&address->z, value.z), add(&address->w, value.w)};
  }
}

template <class T> T exchange(T* address, T value) {
  T old;
  __atomic_exchange(address, &value, &old, __ATOMIC_SEQ_CST);
  return old;
}

template <class T> T compare_and_swap(T* address, T expected, T value) {
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return expected;
}

}  // namespace plumbline::kernel::atomic

#define PLUMBLINE_ATOMIC(name, result, ...) \
  template <class T> T name(T* address, plumbline::kernel::atomic::__VA_ARGS__ value) { return result; }
#define PLUMBLINE_UPDATED(next) plumbline::kernel::atomic::update(address, [=](T old) { return next; })

#define PLUMBLINE_ATOMICS(scope)                                                                                       \
  PLUMBLINE_ATOMIC(atomicAdd##scope, plumbline::kernel::atomic::add(address, value),                                   \
                   Word<T, float, double, float2, float4>)                                                             \
  PLUMBLINE_ATOMIC(atomicExch##scope, plumbline::kernel::atomic::exchange(address, value), Word<T, float>)             \
  PLUMBLINE_ATOMIC(atomicSub##scope, __atomic_fetch_sub(address, value, __ATOMIC_SEQ_CST), OneOf<T, int, unsigned>)    \
  PLUMBLINE_ATOMIC(atomicAnd##scope, __atomic_fetch_and(address, value, __ATOMIC_SEQ_CST), Word<T, long long>)         \
  PLUMBLINE_ATOMIC(atomicOr##scope, __atomic_fetch_or(address, value, __ATOMIC_SEQ_CST), Word<T, long long>)           \
  PLUMBLINE_ATOMIC(atomicXor##scope, __atomic_fetch_xor(address, value, __ATOMIC_SEQ_CST), Word<T, long long>)         \
  PLUMBLINE_ATOMIC(atomicMin##scope, PLUMBLINE_UPDATED(value < old ? value : old), Word<T, long long>)                 \
  PLUMBLINE_ATOMIC(atomicMax##scope, PLUMBLINE_UPDATED(value > old ? value : old), Word<T, long long>)                 \
  PLUMBLINE_ATOMIC(atomicInc##scope, PLUMBLINE_UPDATED(old >= value ? 0 : old + 1), OneOf<T, unsigned>)                \
  PLUMBLINE_ATOMIC(atomicDec##scope, PLUMBLINE_UPDATED(old == 0 || old > value ? value : old - 1), OneOf<T, unsigned>) \
  template <class T>                                                                                                   \
  T atomicCAS##scope(T* address, plumbline::kernel::atomic::Word<T, unsigned short> expected,                          \
                     std::remove_cv_t<T> value) {                                                                      \
    return plumbline::kernel::atomic::compare_and_swap(address, expected, value);                                      \
  }

PLUMBLINE_ATOMICS()
PLUMBLINE_ATOMICS(_block)
PLUMBLINE_ATOMICS(_system)
