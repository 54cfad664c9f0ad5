// Band LU and QR, both with row exchanges, in LAPACK's storage for gbtrf. LAPACK factors wide bands; on narrow ones its
// calls to BLAS cost more than the arithmetic. The substitutions take four columns at once, one in each lane
// of a vector, since a single column would wait for its own last result.
#include "library/backend/band_solve.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/parallel.hpp"

#include <lapacke.h>

#include <climits>
#include <cmath>

namespace plumbline::backend::cpu {
namespace {

/// Below this lower bandwidth gbtrf does not work in blocks.
constexpr Index least_blocked_bandwidth = 65;
constexpr Index columns_together = 4;

using Vector [[gnu::vector_size(columns_together * sizeof(double))]] = double;

/// One row of the columns.
template <class W> struct alignas(sizeof(Vector)) Lanes {
  Vector parts[is_complex<W> ? 2 : 1];

  void set(Index lane, W value) {
    parts[0][lane] = std::real(value);
    if constexpr (is_complex<W>) parts[1][lane] = value.imag();
  }
  [[nodiscard]] W get(Index lane) const {
    W value = parts[0][lane];
    if constexpr (is_complex<W>) value.imag(parts[1][lane]);
    return value;
  }
};

template <class W> void subtract_product(W& target, W factor, const W& source) { target -= times(factor, source); }
template <class W> void subtract_product(Lanes<W>& target, W factor, const Lanes<W>& source) {
  if constexpr (is_complex<W>) {
    target.parts[0] -= factor.real() * source.parts[0] - factor.imag() * source.parts[1];
    target.parts[1] -= factor.real() * source.parts[1] + factor.imag() * source.parts[0];
  } else {
    target.parts[0] -= factor * source.parts[0];
  }
}

/// For a number or for Lanes.
template <class Row, class W> void scale(Row& row, W factor) {
  Row product{};
  subtract_product(product, -factor, row);
  row = product;
}

template <class W> W reciprocal_of_pivot(W pivot) {
  return leading_bits(pivot) < leading_bits(least_pivot) ? W{1 / stand_in_pivot} : 1.0 / pivot;
}

/// target -= source factors.
template <class Row, class W>
void subtract_multiples(Row* __restrict target, const Row& source, const W* __restrict factors, Index count) {
  const Row kept = source;
  for (Index k = 0; k < count; ++k) subtract_product(target[k], factors[k], kept);
}

template <class W> class Factors final : public BandFactors<W> {
 public:
  Factors(const ScaledBand<W>& a, Elimination method)
      : order_(a.order()),
        lower_(a.lower),
        reach_(a.lower + a.upper()),
        array_(cpu_backend(), lower_ + reach_ + 1, order_),
        exchanges_(cpu_backend(), order_),
        scalars_(cpu_backend(), method == Elimination::orthogonal ? order_ : 0) {
    parallel_ranges(order_, items_per_piece(array_.rows), [&](Index first, Index last) {
      std::fill_n(&array_(0, first), (last - first) * array_.rows, W{});
      for (Index j = first; j < last; ++j) {
        for (Index i = std::max<Index>(0, j - a.upper()); i <= j + below(j); ++i)
          *at(i, j) = a.diagonals(i, j - i + lower_);
      }
    });
    if (method == Elimination::pivoted && lower_ >= least_blocked_bandwidth && order_ * array_.rows <= INT_MAX) {
      factor_in_blocks();
    } else {
      vectorized([&] { factor(); });
    }
  }

  In<W> solve(In<W> residuals) override {
    if (solutions_.columns < residuals.columns) solutions_ = Temporary<W>(cpu_backend(), order_, residuals.columns);
    const Index step = columns_together * items_per_piece(columns_together * order_ * array_.rows);
    parallel_ranges(residuals.columns, step, [&](Index first, Index last) {
      const Buffer<Lanes<W>> rows(cpu_backend(), order_);
      for (Index j = first; j < last; j += columns_together) {
        const Index count = std::min(columns_together, last - j);
        vectorized(
            [&] { substitute(residuals.column_range(j, count), rows.data(), solutions_.column_range(j, count)); });
      }
    });
    return solutions_.column_range(0, residuals.columns);
  }

 private:
  [[nodiscard]] W* at(Index i, Index j) const { return array_.data + reach_ + i + j * (array_.rows - 1); }
  [[nodiscard]] Index below(Index j) const { return std::min(lower_, order_ - 1 - j); }

  void factor_in_blocks() {
    const auto n = static_cast<int>(order_);
    const auto kl = static_cast<int>(lower_);
    const auto ku = static_cast<int>(reach_ - lower_);
    // It goes on past a zero pivot.
    if constexpr (is_complex<W>) {
      LAPACKE_zgbtrf_work(LAPACK_COL_MAJOR, n, n, kl, ku, array_.data, array_.rows, exchanges_.data());
    } else {
      LAPACKE_dgbtrf_work(LAPACK_COL_MAJOR, n, n, kl, ku, array_.data, array_.rows, exchanges_.data());
    }
    for (int j = 0; j < n; ++j) {
      exchanges_.data()[j] -= j + 1;
      *at(j, j) = reciprocal_of_pivot(*at(j, j));
    }
  }

  void factor() {
    Index last = 0;  // No row so far has a non-zero beyond this column.
    for (Index j = 0; j < order_; ++j) {
      W* column = at(j, j);
      int exchange = 0;
      for (int k = 1; k <= below(j); ++k) {
        if (leading_bits(column[k]) > leading_bits(column[exchange])) exchange = k;
      }
      exchanges_.data()[j] = exchange;
      std::swap(column[0], column[exchange]);
      if (scalars_.size() > 0) make_reflection(j);
      column[0] = reciprocal_of_pivot(column[0]);
      if (scalars_.size() == 0) {
        for (Index k = 1; k <= below(j); ++k) column[k] = times(column[k], column[0]);
      }
      last = std::max(last, j + reach_ - lower_ + (scalars_.size() > 0 ? lower_ : exchange));
      for (Index other = j + 1; other <= std::min(last, order_ - 1); ++other) apply_step(j, at(j, other));
    }
  }

  /// I - scalar v v^H, where v starts with 1. The largest entry is already on top.
  void make_reflection(Index j) {
    W* column = at(j, j);
    const double top = std::abs(column[0]);
    scalars_.data()[j] = 0;
    if (top < least_pivot) return;
    double squares = 1;
    for (Index k = 1; k <= below(j); ++k) squares += std::norm(column[k] / top);
    const double ratio = std::sqrt(squares);
    const W factor = reciprocal_of_pivot(column[0] * (1 + ratio));
    for (Index k = 1; k <= below(j); ++k) column[k] = times(column[k], factor);
    scalars_.data()[j] = 1 + 1 / ratio;
    column[0] *= -ratio;
  }

  /// Does step j of the elimination to a column, or to Lanes, given from row j on.
  template <class Row> void apply_step(Index j, Row* target) const {
    const W* multipliers = at(j + 1, j);
    Row top = target[exchanges_.data()[j]];
    target[exchanges_.data()[j]] = target[0];
    target[0] = top;
    if (scalars_.size() > 0) {
      for (Index k = 0; k < below(j); ++k) subtract_product(top, -conjugate(multipliers[k]), target[k + 1]);
      scale(top, W{scalars_.data()[j]});
      subtract_product(target[0], W{1}, top);
    }
    subtract_multiples(target + 1, top, multipliers, below(j));
  }

  void substitute(In<W> residuals, Lanes<W>* rows, Out<W> solutions) const {
    // Rows are filled well ahead of their use, since a vector that was written in parts is slow to read.
    constexpr Index lead = 16;
    Index filled = 0;
    for (Index j = 0; j < order_; ++j) {
      for (; filled < std::min(order_, j + lower_ + lead); ++filled) {
        rows[filled] = {};
        for (Index k = 0; k < residuals.columns; ++k) rows[filled].set(k, residuals(filled, k));
      }
      apply_step(j, rows + j);
    }
    for (Index j = order_ - 1; j >= 0; --j) {
      const Index above = std::min(reach_, j);
      scale(rows[j], *at(j, j));
      subtract_multiples(rows + j - above, rows[j], at(j - above, j), above);
      for (Index k = 0; k < solutions.columns; ++k) solutions(j, k) = rows[j].get(k);
    }
  }

  Index order_;
  Index lower_;
  Index reach_;  // The upper bandwidth of the triangular factor, whose diagonal holds reciprocals.
  Temporary<W> array_;
  Buffer<int> exchanges_;   // Row j changes places with the one this far below.
  Buffer<double> scalars_;  // Of the reflections; empty for LU.
  Temporary<W> solutions_;
};

}  // namespace

template <class W> std::unique_ptr<BandFactors<W>> factor_band(ScaledBand<W> a, Elimination method) {
  return std::make_unique<Factors<W>>(a, method);
}

PLUMBLINE_PROVIDE_WIDE(cpu, factor_band);

}  // namespace plumbline::backend::cpu
