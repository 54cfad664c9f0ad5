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

/// The largest key in each group of `width` lanes, a power of two, in all of them. The whole warp calls it.
__device__ inline Key group_largest(Key key, int width) {
#if __CUDA_ARCH__ >= 800
  if (width == warp_size) return __reduce_max_sync(whole_warp, key);
#endif
  for (int distance = width / 2; distance > 0; distance /= 2)
    key = max(key, __shfl_xor_sync(whole_warp, key, distance));
  return key;
}

}  // namespace plumbline::backend::cuda
