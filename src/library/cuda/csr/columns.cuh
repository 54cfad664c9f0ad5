// What the two kernels of CSR times many columns share: their arguments, and the way from sums to y.
#pragma once

#include "library/backend/csr.hpp"
#include "library/cuda/device/warp.cuh"

namespace plumbline::backend::cuda {

/// Neighbours in a row, which one instruction moves.
template <class T, int Length> struct alignas(sizeof(T) * Length) CellRun {
  T cells[Length];

  __device__ void add(T factor, const CellRun& run) {
#pragma unroll
    for (int c = 0; c < Length; ++c) cells[c] = multiply_add(factor, run.cells[c], cells[c]);
  }
};

/// For data that is not read again soon.
template <class T> __device__ void store_once(T* address, T value) {
  if constexpr (sizeof(T) == 4) {
    asm volatile("st.global.cs.b32 [%0], %1;" ::"l"(address), "r"(std::bit_cast<unsigned>(value)) : "memory");
  } else if constexpr (sizeof(T) == 8) {
    const auto bits = std::bit_cast<uint2>(value);
    asm volatile("st.global.cs.v2.b32 [%0], {%1, %2};" ::"l"(address), "r"(bits.x), "r"(bits.y) : "memory");
  } else {
    const auto bits = std::bit_cast<uint4>(value);
    asm volatile("st.global.cs.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(bits.x), "r"(bits.y), "r"(bits.z),
                 "r"(bits.w)
                 : "memory");
  }
}

template <class T> struct ColumnsProduct {
  CsrIndices a;
  const T* values;
  bool conjugated;
  In<T> x;
  Out<T> y;
  T alpha;
  T beta;
  bool has_runs_in_y;

  [[nodiscard]] __device__ bool has_column(int column) const { return column < static_cast<int>(y.columns); }

  /// The runs begin at the column `first`, which y has, and `step` columns apart.
  template <int Runs, int Length>
  __device__ void finish(Index row, int first, int step, CellRun<T, Length> (&sums)[Runs]) const {
    T* const start = kept(&y(row, first));
    const auto has = [&](int run) { return run == 0 || has_column(first + run * step); };
    const auto each = [&](const auto& visit) {
#pragma unroll
      for (int k = 0; k < Runs * Length; ++k)
        if (has(k / Length))
          visit(sums[k / Length].cells[k % Length], start + (k / Length * step + k % Length) * y.column_stride);
    };
    if (!is_one(alpha)) each([&](T& sum, T*) { sum = alpha * sum; });
    if (!is_zero(beta)) each([&](T& sum, const T* cell) { sum = sum + scaled(beta, *cell); });
    if (Length > 1 && has_runs_in_y) {
#pragma unroll
      for (int j = 0; j < Runs; ++j)
        if (has(j)) store_once(reinterpret_cast<CellRun<T, Length>*>(start + j * step), sums[j]);
    } else {
      each([](T sum, T* cell) { store_once(cell, sum); });
    }
  }
};

}  // namespace plumbline::backend::cuda
