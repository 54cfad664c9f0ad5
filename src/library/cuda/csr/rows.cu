// A program may rewrite a sparse matrix at any time, and nothing tells the checker, so the product here keeps no
// analysis. A few lanes own each row and read its offsets afresh. Where rows are of about one length, a warp's rows are
// one run of memory, and that is as fast as any plan. A row far longer than the mean gets the whole warp, and is
// reported.
#include "library/cuda/csr/row_sums.cuh"
#include "library/cuda/csr/rows.hpp"
#include "library/cuda/csr/tuning.hpp"
#include "library/cuda/device/launch.cuh"

namespace plumbline::backend::cuda {
namespace {

using namespace tuning::csr::rows;

constexpr bool is_large(const CsrIndices& a) { return a.entries > most_small_entries; }
constexpr Index mean_row(const CsrIndices& a) { return divide_up(a.entries, a.rows); }

/// A longer row keeps the rest of its warp waiting for too long.
constexpr Index longest_even_row(const CsrIndices& a) {
  const Index mean = mean_row(a);
  return is_large(a) && mean > longest_short_row ? mean + mean / 4 : 3 * mean + 16;
}

/// A thread a row. The last one may finish before others do, which at worst sends one call the slower way.
template <class I>
__global__ void __launch_bounds__(threads)
    survey_each_row(CsrIndices a, const I* offsets, const I* columns, RowSurvey* survey) {
  const Index row = std::min(grid_thread_index(), a.rows - 1);
  const Index above = offsets[std::max<Index>(row - 1, 0)] - a.base;
  const Index begin = offsets[row] - a.base;
  const Index end = offsets[row + 1] - a.base;
  const auto are_far = [&](Index k, Index l) { return std::abs(Index{columns[k]} - columns[l]) > nearby_columns; };
  const bool compares = is_large(a) && 0 <= above && above < begin && begin < end && end <= a.entries;
  const bool is_scattered = compares && (are_far(above, begin) || are_far(begin - 1, end - 1));
  const bool has_long_row = __syncthreads_or(end - begin > longest_even_row(a));
  const bool is_mostly_scattered = __syncthreads_count(is_scattered && grid_thread_index() == row) > threads / 2;
  if (thread_index() == 0 && (has_long_row || is_mostly_scattered)) survey->irregular = 1;
  if (grid_thread_index() == a.rows - 1) survey->finished = 1;
}

/// The arrays are shifted by the index base.
template <class T, class I> struct Rows {
  const I* offsets;
  const I* columns;
  const T* values;
  const T* x;
  Index count;
  Index longest;

  /// In each of the `lanes` lanes that share the entries.
  [[nodiscard]] __device__ T sum(I begin, I end, int lanes) const {
    T total{};
    // Counting down keeps an offset near the type's limit from overflowing.
    for (I left = end - begin - (lane_index() & (lanes - 1)); left > 0; left -= batch * lanes) {
      I places[batch];
      T elements[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        places[k] = k * lanes < left ? columns[end - left + k * lanes] : 0;
        elements[k] = k * lanes < left ? values[end - left + k * lanes] : T{};
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) total = multiply_add(elements[k], k * lanes < left ? x[places[k]] : T{}, total);
    }
    return group_sum(total, lanes);
  }
};

template <class T> __device__ T value_of(LateScalar<T> scalar) {
  return scalar.pointer ? *scalar.pointer : scalar.value;
}

/// 2^shift lanes share a row.
template <class T, class I>
__global__ void __launch_bounds__(threads)
    sum_rows(Rows<T, I> a, int shift, LateScalar<T> alpha, LateScalar<T> beta, T* y, RowSurvey* survey) {
  const Index row = grid_thread_index() >> shift;
  const bool leads = row < a.count && (lane_index() & ((1 << shift) - 1)) == 0;
  const I begin = row < a.count ? a.offsets[row] : 0;
  const I end = row < a.count ? a.offsets[row + 1] : 0;
  const bool is_long = end - begin > a.longest;
  const T sum = sum_with_help(is_long, Span<I>{begin, end}, 1 << shift,
                              [&](Span<I> span, int lanes) { return a.sum(span.begin, span.end, lanes); });
  if (is_long && leads && survey) survey->irregular = 1;
  if (leads) Update<T>{value_of(alpha), value_of(beta), y}(row, sum);
}

}  // namespace

bool may_gain(const CsrIndices& a, Index element_bytes) {
  return mean_row(a) <= (is_large(a) && element_bytes == sizeof(float) ? longest_short_row : longest_mean_row);
}

void survey_rows(Context& context, const CsrIndices& a, RowSurvey* survey) {
  a.visit([&]<class I>(const I* offsets, const I* columns) {
    launch(context, survey_each_row<I>, {divide_up(a.rows, threads), threads}, a, offsets, columns, survey);
  });
}

template <class T>
void multiply_rows(Context& context, const CsrIndices& a, const T* values, LateScalar<T> alpha, const T* x,
                   LateScalar<T> beta, T* y, RowSurvey* survey) {
  const int shift = std::min(ceil_log2(divide_up(mean_row(a), entries_per_lane)), floor_log2(warp_size));
  a.visit([&]<class I>(const I* offsets, const I* columns) {
    launch(context, sum_rows<Native<T>, I>, {divide_up(a.rows << shift, threads), threads},
           {offsets, columns - a.base, native(values) - a.base, native(x) - a.base, a.rows, longest_even_row(a)}, shift,
           {native(alpha.pointer), native(alpha.value)}, {native(beta.pointer), native(beta.value)}, native(y), survey);
  });
}

#define PLUMBLINE_INSTANTIATE(T)                                                                             \
  template void multiply_rows(Context&, const CsrIndices&, const T*, LateScalar<T>, const T*, LateScalar<T>, \
                              std::add_pointer_t<T>, RowSurvey*);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
