// The product of a matrix with a vector, in double precision and with the sums of the terms' magnitudes. A warp takes
// a tile, and its lanes always run down a column, so that reads coalesce whichever way the product goes.
#include "checker/devices/gpu/probe_job.hpp"

using namespace plumbline::devices::gpu;

namespace {

using Index = std::int64_t;

constexpr int lanes = 32;
/// Elements that a lane adds up before it goes to memory with an atomic.
constexpr int run_length = 64;

struct Half {
  std::uint16_t bits;

  __device__ explicit operator double() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
};

struct Bfloat {
  std::uint16_t bits;

  __device__ explicit operator double() const { return __uint_as_float(std::uint32_t{bits} << 16); }
};

template <class Part> __device__ void add_term(ProbeTally& sum, const ProbeJob& job, Index row, Index column) {
  const Index below = row - column - job.diagonal;
  if (row >= job.rows || column >= job.columns || below > job.lower || -below > job.upper) return;
  const ProbeTally x = job.x[job.transposed ? row : column];
  const Part* cell = static_cast<const Part*>(job.matrix) + (row + column * job.leading) * (job.complex ? 2 : 1);
  const auto real = static_cast<double>(cell[0]);
  double imaginary = job.complex && (below != 0 || !job.real_diagonal) ? static_cast<double>(cell[1]) : 0;
  if (x.size == 0) return;  // Only now, so that the loads do not wait for each other.
  if (job.conjugated) imaginary = -imaginary;
  sum.real += real * x.real - imaginary * x.imaginary;
  sum.imaginary += real * x.imaginary + imaginary * x.real;
  const double size = fabs(real) + fabs(imaginary);
  sum.size += (size < job.floor ? job.floor : size) * x.size;
}

__device__ void add_to(ProbeTally& total, const ProbeTally& part) {
  if (part.size == 0) return;
  atomicAdd(&total.real, part.real);
  atomicAdd(&total.imaginary, part.imaginary);
  atomicAdd(&total.size, part.size);
}

__device__ double warp_sum(double value) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

template <class Part> __device__ void multiply(const ProbeJob& job) {
  const int lane = threadIdx.x % lanes;
  const Index height = job.transposed ? lanes * run_length : lanes;
  const Index width = job.transposed ? 1 : run_length;
  const Index down = (job.rows + height - 1) / height;
  const Index across = (job.columns + width - 1) / width;
  const Index warps = Index{gridDim.x} * probe_threads / lanes;
  for (Index tile = (Index{blockIdx.x} * probe_threads + threadIdx.x) / lanes; tile < down * across; tile += warps) {
    // Neighbouring warps read the same part of x.
    const Index row = (job.transposed ? tile / across : tile % down) * height + lane;
    const Index column = (job.transposed ? tile % across : tile / down) * width;
    ProbeTally sum{};
#pragma unroll 4
    for (int step = 0; step < run_length; ++step)
      add_term<Part>(sum, job, job.transposed ? row + step * lanes : row, job.transposed ? column : column + step);
    if (job.transposed) sum = {warp_sum(sum.real), warp_sum(sum.imaginary), warp_sum(sum.size)};
    if (job.transposed ? lane == 0 : row < job.rows) add_to(job.y[job.transposed ? column : row], sum);
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(probe_threads) plumbline_probe(const __grid_constant__ ProbeJob job) {
  switch (job.part) {
    case ProbeJob::Part::i8:
      multiply<std::int8_t>(job);
      break;
    case ProbeJob::Part::u8:
      multiply<std::uint8_t>(job);
      break;
    case ProbeJob::Part::i32:
      multiply<std::int32_t>(job);
      break;
    case ProbeJob::Part::f16:
      multiply<Half>(job);
      break;
    case ProbeJob::Part::bf16:
      multiply<Bfloat>(job);
      break;
    case ProbeJob::Part::f32:
      multiply<float>(job);
      break;
    case ProbeJob::Part::f64:
      multiply<double>(job);
      break;
  }
}
