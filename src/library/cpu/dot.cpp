// The dot product. Each piece of the operands is summed by one thread, and the pieces are added in order.
#include "library/backend/product.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/parallel.hpp"

#include <numeric>

namespace plumbline::backend::cpu {
namespace {

/// Sums that are kept side by side, so that no addition waits for the one before it.
constexpr Index chains = 16;

template <class W, class Term> W sum_terms(Index count, const Term& term) {
  W sum{};
  Index i = 0;
  if (count >= chains) {
    W sums[chains]{};
    for (; i + chains <= count; i += chains)
      for (Index k = 0; k < chains; ++k) sums[k] += term(i + k);
    sum = std::accumulate(sums, sums + chains, W{});
  }
  for (; i < count; ++i) sum += term(i);
  return sum;
}

template <class T> Wide<T> sum_piece(In<T> x, In<T> y, double scale) {
  using W = Wide<T>;
  const auto term = [&](T left, T right) {
    return times(W(conjugate_if(x.conjugated, left)) * scale, W(conjugate_if(y.conjugated, right)) * scale);
  };
  W sum{};
  for (Index j = 0; j < x.columns; ++j) {
    const T* left = &x(0, j);
    const T* right = &y(0, j);
    if (x.row_stride == 1 && y.row_stride == 1) {
      vectorized([&] { sum += sum_terms<W>(x.rows, [&](Index i) { return term(left[i], right[i]); }); });
    } else {
      for (Index i = 0; i < x.rows; ++i) sum += term(x(i, j), y(i, j));
    }
  }
  return sum;
}

}  // namespace

template <class T> Wide<T> sum_of_products(In<T> x, In<T> y, double scale) {
  const Index width = items_per_piece(x.rows);
  const Index down = divide_up(x.rows, grain);
  std::vector<Wide<T>> sums(down * divide_up(x.columns, width));
  parallel_tiles(x.rows, x.columns, grain, width, [&](Index i, Index j, Index rows, Index columns) {
    sums[j / width * down + i / grain] = sum_piece(x.block(i, j, rows, columns), y.block(i, j, rows, columns), scale);
  });
  return std::accumulate(sums.begin(), sums.end(), Wide<T>{});
}

PLUMBLINE_PROVIDE(cpu, sum_of_products);

}  // namespace plumbline::backend::cpu
