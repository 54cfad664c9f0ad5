// One row of a residual in twice the precision, and the way of its sizes to a Reading.
#pragma once

#include "library/backend/band_scaling.hpp"
#include "library/cuda/band_solve/merge.cuh"
#include "library/cuda/device/precise.cuh"

namespace plumbline::backend::cuda::band_solve {

__device__ inline double standard(double value) { return value; }
__device__ inline std::complex<double> standard(Complex<double> value) { return {value.re, value.im}; }
__device__ inline double from_standard(double value) { return value; }
__device__ inline Complex<double> from_standard(std::complex<double> value) { return {value.real(), value.imag()}; }

__device__ inline double rough_size(double value) { return fabs(value); }
__device__ inline double rough_size(Complex<double> value) { return fabs(value.re) + fabs(value.im); }

template <class N> class RowResidual {
 public:
  __device__ explicit RowResidual(N start) : sum_(extended<N>(start)) {}

  __device__ void subtract(N element, N x) {
    if constexpr (is_complex<N>) {
      add(sum_.re, -element.re, x.re);
      add(sum_.re, element.im, x.im);
      add(sum_.im, -element.re, x.im);
      add(sum_.im, -element.im, x.re);
    } else {
      add(sum_, -element, x);
    }
    reach_ = fma(rough_size(element), rough_size(x), reach_);
  }

  // As in a Reading.
  [[nodiscard]] __device__ N value() const { return rounded(sum_); }
  [[nodiscard]] __device__ double noise() const { return fma(3.0, lows_, rough_size(value())); }
  [[nodiscard]] __device__ double reach() const { return reach_; }

 private:
  /// It loses at most a roundoff of the old low part and two of the new.
  __device__ void add(Doubled& sum, double a, double x) {
    sum = add_product(sum, a, x);
    lows_ += fabs(sum.low);
  }

  Precise<N> sum_;
  double lows_ = 0;
  double reach_ = 0;
};

/// A look is much cheaper than an atomic, and what it sees is never too large.
__device__ inline void raise(Level& target, Level level) {
  if (level > __ldcg(&target)) atomicMax(&target, level);
}

/// The fields count from 0.
__device__ inline void raise_field(Reading& reading, int field, Level level) {
  raise(reinterpret_cast<Level*>(&reading)[field], level);
}

/// The warp's maximum of each field, in the lane with its number.
__device__ inline Level spread_maxima(const Reading& reading) {
  const Level fields[] = {reading.solution, reading.residual, reading.noise, reading.reach};
  Level own = 0;
#pragma unroll
  for (int field = 0; field < 4; ++field) {
    const Level largest = group_maximum<warp_size>(fields[field]);
    if (lane_index() == field) own = largest;
  }
  return own;
}

}  // namespace plumbline::backend::cuda::band_solve
