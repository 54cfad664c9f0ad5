// LU of a row-major matrix, so that exchanging rows moves whole lines.
//
// Narrow panels are factored one by one, and each updates the rest of its slab of columns. A finished slab updates the
// rest of the matrix in one large product, which is where nearly all of the arithmetic is.
#include "library/backend/elementwise.hpp"
#include "library/backend/product.hpp"
#include "library/backend/square.hpp"
#include "library/backend/triangular.hpp"
#include "library/cuda/device/launch.cuh"
#include "library/cuda/square/panel.cuh"

namespace plumbline::backend::cuda {
namespace {

/// A thread takes a column outside the panel, whose first is `left`, through the panel's moves. If the column is in the
/// rest of the slab, it also solves for its part of U. `words` of the mailboxes are emptied for the next panel.
template <class T>
__global__ void __launch_bounds__(tuning::lu::exchange_threads)
    exchange_rows(Panel<T> panel, Index left, Index slab_end, Index order, Index words) {
  constexpr int width = panel_width<T>;
  __shared__ PanelRow<T> lower[width];
  __shared__ Moves moves;
  const Index first = grid_thread_index() - thread_index();
  if (first + blockDim.x > left + width && first < slab_end && left + width < slab_end) {
    for (int k = thread_index(); k < width * width; k += tuning::lu::exchange_threads)
      start_copy(&lower[k / width].values[k % width], panel.corner + k / width * panel.pitch + k % width, true);
  }
  if (thread_index() < warp_size) {
    moves.sources[lane_index()] = panel.moves->sources[lane_index()];
    moves.targets[lane_index()] = panel.moves->targets[lane_index()];
  }
  for (Index k = grid_thread_index(); k < words; k += Index{gridDim.x} * blockDim.x)
    panel.mailboxes.words[k] = Mailboxes::pending;
  finish_copies();

  const Index j = grid_thread_index();
  if (j >= order || (j >= left && j < left + width)) return;
  T* const column = panel.corner + (j - left);
  T pivots[width];
  T displaced[width];
#pragma unroll
  for (int k = 0; k < width; ++k) {
    if (k < panel.width) pivots[k] = column[moves.sources[k] * panel.pitch];
    if (moves.targets[k] >= 0) displaced[k] = column[k * panel.pitch];
  }
#pragma unroll
  for (int k = 0; k < width; ++k)
    if (moves.targets[k] >= 0) column[moves.targets[k] * panel.pitch] = displaced[k];
  if (j > left && j < slab_end) {
#pragma unroll
    for (int i = 1; i < width; ++i) {
#pragma unroll
      for (int k = 0; k < i; ++k) pivots[i] = multiply_add(-lower[i].values[k], pivots[k], pivots[i]);
    }
  }
#pragma unroll
  for (int k = 0; k < width; ++k)
    if (k < panel.width) column[k * panel.pitch] = pivots[k];
}

template <class T> __global__ void find_largest_above(In<T> a, Survey* survey) {
  double largest = 0;
  for (Index i = blockIdx.x; i < a.rows; i += gridDim.x) {
#pragma unroll 4
    for (Index j = i + thread_index(); j < a.columns; j += blockDim.x) largest = fmax(largest, magnitude(a(i, j)));
  }
  largest = block_maximum(largest);
  if (thread_index() == 0) survey->largest[blockIdx.x] = largest;
}

Grid panel_grid(Index height, Index multiprocessors) {
  using namespace tuning::lu;
  if (height <= most_panel_threads) return {1, static_cast<int>(divide_up(height, warp_size)) * warp_size};
  int threads = least_panel_threads;
  while (threads < most_panel_threads && divide_up(height, threads) > multiprocessors) threads *= 2;
  return {divide_up(height, threads), threads};
}

template <class T> void launch_panel(Context& context, Grid grid, Panel<T> panel) {
  if (grid.blocks == 1) return launch(context, factor_panel<T>, grid, panel);
  const CurrentGpu current(context.gpu_index());
  void* arguments[] = {&panel};
  check(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(factor_panel<T>), grid.blocks, grid.threads,
                                    arguments, 0, context.stream()),
        "launch a panel's factorisation");
}

/// For a matrix with more rows than this GPU can hold threads.
template <class T> void factor_on_host(Context& context, Out<T> a, int* rows, Survey* survey) {
  const Temporary<T> by_columns(context, a.rows, a.rows);
  assign<T>(context, by_columns, a);
  std::vector<T> values = by_columns.to_host();
  std::vector<int> order(a.rows);
  cpu::factor_lu<T>(Out<T>::packed(values.data(), a.rows, a.rows), order.data(), survey);
  context.upload(by_columns.data, values.data(), values.size() * sizeof(T));
  context.upload(rows, order.data(), order.size() * sizeof(int));
  assign<T>(context, a, by_columns);
}

}  // namespace

template <class T> void factor_lu(Context& context, Out<T> a, int* rows, Survey* survey) {
  using N = Native<T>;
  constexpr Index width = panel_width<N>;
  const Index n = a.rows;
  const Index multiprocessors = std::min(context.gpu().multiprocessors, tuning::lu::most_panel_blocks);
  if (n > std::min<Index>(most_panel_rows, multiprocessors * tuning::lu::most_panel_threads))
    return factor_on_host(context, a, rows, survey);

  const Buffer<Moves> moves(context, 1);
  const auto mailboxes = panel_grid(n, multiprocessors).blocks > 1
                             ? filled<Word>(context, multiprocessors * Mailboxes::words_per_block, 0xFF)
                             : Buffer<Word>();
  // Takes the columns from `left` to `right`, with their part of U, from what lies below and beside them up to `end`.
  const auto update = [&](Index left, Index right, Index end) {
    multiply<T>(context, -1, a.block(right, left, n - right, right - left),
                a.block(left, right, right - left, end - right), 1, a.block(right, right, n - right, end - right));
  };
  for (Index start = 0, end = 0; start < n; start = end) {
    end = std::min(n, start + tuning::lu::slab_columns(n - start));
    for (Index left = start; left < end; left += width) {
      const Grid grid = panel_grid(n - left, multiprocessors);
      const Panel<N> panel{native(&a(left, left)),
                           a.row_stride,
                           static_cast<int>(n - left),
                           static_cast<int>(std::min(width, n - left)),
                           rows + left,
                           left == 0,
                           moves.data(),
                           {grid.blocks > 1 ? mailboxes.data() : nullptr}};
      launch_panel(context, grid, panel);
      if (n <= width) break;
      launch(context, exchange_rows<N>, {divide_up(n, tuning::lu::exchange_threads), tuning::lu::exchange_threads},
             panel, left, end, n, grid.blocks > 1 ? grid.blocks * Mailboxes::words_per_block : 0);
      if (left + width < end) update(left, left + width, end);
    }
    if (end == n) break;
    const Out<T> beside = a.block(start, end, end - start, n - end);
    solve_triangular<T>(context, {a.block(start, start, end - start, end - start), true, true}, 1, beside, beside, {});
    update(start, end, n);
  }
  launch(context, find_largest_above<N>, {std::min<Index>(n, Survey::parts), n > 1024 ? 1024 : 128}, native(a), survey);
}

PLUMBLINE_PROVIDE_WIDE(cuda, factor_lu);

}  // namespace plumbline::backend::cuda
