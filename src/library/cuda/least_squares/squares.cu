// Squared lengths of columns. A warp sums one piece of one column.
#include "library/backend/least_squares.hpp"
#include "library/cuda/device/parts.cuh"
#include "library/cuda/least_squares/squares.hpp"
#include "library/cuda/least_squares/tuning.hpp"

namespace plumbline::backend::cuda {
namespace {

struct Squares {
  double* values;

  [[nodiscard]] static __device__ bool wants(Index, Index) { return true; }
  __device__ void operator()(Index, Index j, double sum) const { values[j] = sum; }
};

__global__ void sum_pieces(In<double> a, Index parts, Index length, PartSink<double, Squares> sink) {
  const Index piece = grid_thread_index() / warp_size;
  const Index column = piece / parts;
  if (column >= a.columns) return;
  const Index first = piece % parts * length;
  const Index end = std::min(a.rows, first + length);
  double sum = 0;
#pragma unroll 8
  for (Index i = first + lane_index(); i < end; i += warp_size) sum += square(a(i, column));
  sum = group_sum(sum, warp_size);
  if (lane_index() == 0) sink(piece % parts, 0, column, sum);
}

}  // namespace

void sum_squares(Context& context, In<double> a, double* squares) {
  const Index wanted = divide_up(context.gpu().multiprocessors * tuning::squares::warps_per_multiprocessor, a.columns);
  const Index length = std::max(divide_up(a.rows, wanted * warp_size) * warp_size, tuning::squares::least_length);
  const Index parts = divide_up(a.rows, length);
  sum_in_parts<double>(context, 1, a.columns, parts, Squares{squares}, [&](auto sink) {
    launch(context, sum_pieces, thread_each(a.columns * parts * warp_size), a, parts, length, sink);
  });
}

template <class T> void column_squares(Context& context, In<T> a, double* squares) {
  constexpr Index reals = is_complex<T> ? 2 : 1;
  sum_squares(context, {reinterpret_cast<const double*>(a.data), reals * a.rows, a.columns, 1, reals * a.column_stride},
              squares);
}

PLUMBLINE_PROVIDE_WIDE(cuda, column_squares);

}  // namespace plumbline::backend::cuda
