// The passes over right-hand sides, solutions and corrections. Where a norm is wanted, a block takes a column.
#include "library/cuda/device/launch.cuh"
#include "library/cuda/square/columns.cuh"
#include "library/cuda/square/tuning.hpp"

namespace plumbline::backend::cuda {
namespace {

template <class T> Grid block_each_column(Strided<T> a) {
  const Index most_warps = a.columns > tuning::sides::few_columns ? tuning::sides::warps_among_many : warp_size;
  return {a.columns, static_cast<int>(std::min<Index>(divide_up(a.rows, warp_size), most_warps)) * warp_size};
}

template <class T> __global__ void scale_columns(In<T> b, const int* exponents, Out<T> out, SideReport* reports) {
  scale_column(b, blockIdx.x, exponents, out, reports[blockIdx.x]);
}

template <class T>
__global__ void correct_columns(Iterates<T> vectors, Index sides, bool has_corrections, const int* exponents,
                                SideReport* reports) {
  __shared__ int shift;  // The reports may be the host's memory, which is slow to read.
  const bool is_probe = Index{blockIdx.x} >= sides;
  if (thread_index() == 0) shift = is_probe ? 0 : reports[blockIdx.x].shift;
  __syncthreads();
  correct_column(vectors, blockIdx.x, has_corrections || is_probe, exponents, shift, reports[blockIdx.x]);
}

template <class T> __global__ void round_columns(In<T> v, const double* maxima, int bits, Out<T> out) {
  const Index j = blockIdx.x;
  const double offset = rounder(maxima, j, bits);
  const auto leading = [&](double part) { return __dsub_rn(__dadd_rn(part, offset), offset); };
  for (Index i = thread_index(); i < v.rows; i += blockDim.x)
    out(i, j) = make<T>(leading(real_part(v(i, j))), leading(imaginary_part(v(i, j))));
}

template <class T> __global__ void permute_element(In<T> v, const int* rows, bool backwards, Out<T> out) {
  const Index i = grid_thread_index() % v.rows;
  const Index j = grid_thread_index() / v.rows;
  if (j < v.columns) out(backwards ? rows[i] : i, j) = v(backwards ? i : rows[i], j);
}

template <class T> __global__ void aim_element(Out<T> probe, bool afresh) {
  const Index i = grid_thread_index();
  if (i < probe.rows) probe(i, 0) = afresh ? make<T>(scattered(i)) : sign_of(probe(i, 0));
}

template <class T> __global__ void turn_column(Iterates<T> probe, SideReport* report) {
  double residual = 0;
  double solution = 0;
  for (Index i = thread_index(); i < probe.y.rows; i += blockDim.x) {
    const T value = probe.y(i, 0);
    residual = fmax(residual, magnitude(probe.residuals(i, 0)));
    solution = fmax(solution, magnitude(value));
    probe.residuals(i, 0) = sign_of(value);
  }
  residual = block_maximum(residual);
  solution = block_maximum(solution);
  if (thread_index() == 0) *report = {-1, 0, 0, residual, {0, solution, 0}};
}

/// One block.
__global__ void summarize_reports(const SideReport* reports, Index count, SideSummary* summary) {
  SideSummary worst;
  for (Index j = thread_index(); j < count; j += blockDim.x) worst.take(reports[j]);
  worst = {block_maximum(worst.correction), block_maximum(worst.magnification), block_maximum(worst.size),
           block_maximum(worst.inverse_size)};
  if (thread_index() == 0) *summary = worst;
}

}  // namespace

void summarize(Context& context, const SideReport* reports, Index count, SideSummary* summary) {
  launch(context, summarize_reports, {1, warp_size * warp_size}, reports, count, summary);
}

template <class T> void scale_sides(Context& context, In<T> b, const int* exponents, Out<T> out, SideReport* reports) {
  launch(context, scale_columns<Native<T>>, block_each_column(b), native(b), exponents, native(out), reports);
}

template <class T>
void correct(Context& context, Iterates<T> vectors, Index sides, bool has_corrections, const int* exponents,
             SideReport* reports) {
  launch(context, correct_columns<Native<T>>, block_each_column(vectors.y), native(vectors), sides, has_corrections,
         exponents, reports);
}

template <class T> void keep_leading_bits(Context& context, In<T> v, const double* maxima, int bits, Out<T> out) {
  launch(context, round_columns<Native<T>>, block_each_column(v), native(v), maxima, bits, native(out));
}

template <class T> void permute_rows(Context& context, In<T> v, const int* rows, bool backwards, Out<T> out) {
  launch(context, permute_element<Native<T>>, thread_each(v.rows * v.columns), native(v), rows, backwards, native(out));
}

template <class T> void aim_probe(Context& context, Out<T> probe, bool afresh) {
  launch(context, aim_element<Native<T>>, thread_each(probe.rows), native(probe), afresh);
}

template <class T> void turn_probe(Context& context, Iterates<T> probe, SideReport* report) {
  launch(context, turn_column<Native<T>>, block_each_column(probe.y), native(probe), report);
}

PLUMBLINE_PROVIDE_WIDE(cuda, scale_sides);
PLUMBLINE_PROVIDE_WIDE(cuda, correct);
PLUMBLINE_PROVIDE_WIDE(cuda, keep_leading_bits);
PLUMBLINE_PROVIDE_WIDE(cuda, permute_rows);
PLUMBLINE_PROVIDE_WIDE(cuda, aim_probe);
PLUMBLINE_PROVIDE_WIDE(cuda, turn_probe);

}  // namespace plumbline::backend::cuda
