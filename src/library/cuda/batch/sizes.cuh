// Sizes as 32-bit keys, whose maximum over a group of lanes is cheap, and the powers of two that undo them.
#pragma once

#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {

/// The leading 32 bits of the larger part's magnitude. Keys order as sizes do, with NaN above infinity.
using Key = unsigned;

__device__ inline Key key_of(float a) { return __float_as_uint(a) & 0x7fffffffU; }
__device__ inline Key key_of(double a) { return static_cast<Key>(__double2hiint(a)) & 0x7fffffffU; }
template <class R> __device__ Key key_of(Complex<R> a) { return max(key_of(a.re), key_of(a.im)); }

inline constexpr Key not_a_size = 0x7fffffffU;

template <class R> struct Keys {
  static constexpr int fraction_bits = sizeof(R) == 4 ? 23 : 20;
  static constexpr int bias = std::numeric_limits<R>::max_exponent - 1;
  /// Beside a size within 2 to this power either way, nothing overflows, and what underflows is lost in rounding.
  static constexpr int safe_exponent = sizeof(R) == 4 ? 100 : 800;

  __device__ static constexpr Key of_power(int exponent) { return static_cast<Key>(exponent + bias) << fraction_bits; }

  /// At most the size, and within a millionth of it unless it is subnormal.
  __device__ static R size(Key key) {
    if constexpr (sizeof(R) == 4) {
      return __uint_as_float(key);
    } else {
      return __hiloint2double(static_cast<int>(key), 0);
    }
  }

  /// The power of two that brings a normal size to [1, 2). It is 0 for the very largest, and infinite past them.
  __device__ static R leveller(Key key) { return size((2 * bias - (key >> fraction_bits)) << fraction_bits); }

  /// The power of two whose square brings a normal size to [1/2, 2).
  __device__ static R root_leveller(Key key) {
    return size(of_power(-((static_cast<int>(key >> fraction_bits) - bias + 1) >> 1)));
  }
};

/// Whether a size of type R lies between 2^-exponent and 2^exponent.
template <class R> __device__ bool is_within(Key key, int exponent = Keys<R>::safe_exponent) {
  return key >= Keys<R>::of_power(-exponent) && key < Keys<R>::of_power(exponent);
}

/// Between the modulus and sqrt(2) times it.
template <class N> __device__ Part<N> size_of(N a) {
  return is_complex<N> ? fabs(real_part(a)) + fabs(imaginary_part(a)) : fabs(real_part(a));
}

/// To a rounding or two, and without a branch, for a size within the range of a float. Beyond that it is 0 or NaN. The
/// pivots of a scaled matrix are well inside, unless it is hopeless.
__device__ inline float reciprocal(float a) {
  const float rough = __fdividef(1, a);
  return fmaf(rough, fmaf(-a, rough, 1), rough);
}
__device__ inline double reciprocal(double a) {
  const double rough = __fdividef(1, static_cast<float>(a));
  const double error = fma(-a, rough, 1);
  return fma(rough, fma(error, error, error), rough);
}
template <class R> __device__ Complex<R> reciprocal(Complex<R> a) {
  return conjugate_if(true, a) * reciprocal(square(a));
}

/// Values that move to and from shared memory 16 bytes at a time.
template <class V, int Count> struct alignas(16) Slice {
  V at[Count];
};

/// Calls use(k, value) for each.
template <class V, int Count, class Use> __device__ void for_each_of(const Slice<V, Count>& slice, const Use& use) {
  constexpr int together = 16 / sizeof(V);
#pragma unroll
  for (int first = 0; first < Count; first += together) {
    const auto values = reinterpret_cast<const Slice<V, together>*>(&slice)[first / together];
#pragma unroll
    for (int k = 0; k < together; ++k) use(first + k, values.at[k]);
  }
}

template <class V, int Count> __device__ void store(Slice<V, Count>& target, const Slice<V, Count>& source) {
  constexpr int together = 16 / sizeof(V);
#pragma unroll
  for (int first = 0; first < Count; first += together) {
    Slice<V, together> values;
#pragma unroll
    for (int k = 0; k < together; ++k) values.at[k] = source.at[first + k];
    reinterpret_cast<Slice<V, together>*>(&target)[first / together] = values;
  }
}

/// The largest key in each group of `width` lanes, a power of two, in all of them. The whole warp calls it.
__device__ inline Key group_largest(Key key, int width) {
#if __CUDA_ARCH__ >= 800
  if (width == warp_size) return __reduce_max_sync(whole_warp, key);
#endif
  for (int distance = width / 2; distance > 0; distance /= 2)
    key = max(key, __shfl_xor_sync(whole_warp, key, distance));
  return key;
}

/// Whether it holds in any lane of this one's group. The whole warp calls it.
__device__ inline bool any_in_group(bool holds, int width) {
  return (__ballot_sync(whole_warp, holds) >> (lane_index() & -width) << (warp_size - width)) != 0;
}

}  // namespace plumbline::backend::cuda
