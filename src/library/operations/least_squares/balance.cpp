#include "library/operations/least_squares/balance.hpp"

#include "library/operations/least_squares/null_vectors.hpp"
#include "library/operations/least_squares/range.hpp"
#include "library/operations/least_squares/spectrum.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

/// Rows within this power of two of each other change no singular value by enough to matter.
constexpr int even_spread = 4;
/// Rows that differ by more than this power of two have surely been given weights.
constexpr int weighted_spread = 16;
/// Milder weights are blamed for lost digits only if taking them out divides the condition by this.
constexpr double blaming_gain = 1e3;
/// Taking out strong ones may multiply it by this: a heavy row with one non-zero hides in the scale of its column.
constexpr double tolerable_loss = 1e3;
/// For a matrix of more elements than this, it pays to look for a proof that scaling is needless.
constexpr Index few_elements = 1 << 16;

/// Of the maxima of the columns.
template <class W> std::vector<int> exponents_of(const Coefficients<W>& a) {
  const std::vector<double> maxima = a.column_maxima();
  const double largest = std::max(std::ranges::max(maxima), std::numeric_limits<double>::denorm_min());
  std::vector<int> exponents(maxima.size());
  std::ranges::transform(maxima, exponents.begin(),
                         [&](double maximum) { return std::ilogb(maximum > 0 ? maximum : largest); });
  return exponents;
}

/// A copy of A on the device, and the scaling that it has had so far.
template <class W> class Scaled {
 public:
  explicit Scaled(const Coefficients<W>& a)
      : device_(a.device()), matrix_(a.copy()), scaling_{std::vector<int>(a.rows()), std::vector<int>(a.columns())} {}
  Scaled(Algebra<W> device, In<W> on_host, Scaling scaling)
      : device_(device), matrix_(device.from_host(divided(on_host, scaling))), scaling_(std::move(scaling)) {}

  [[nodiscard]] const Scaling& scaling() const { return scaling_; }
  [[nodiscard]] bool is_finite() const { return std::ranges::max(elements().column_maxima()) < infinity; }

  void even_columns() { even(matrix_, scaling_.columns, 0); }
  /// The first `tied` rows get one factor.
  void even_rows(Index tied) { even(matrix_.transposed(), scaling_.rows, tied); }

  [[nodiscard]] Cut cut(double tolerance) const {
    return find_cut(matrix_.rows < matrix_.columns ? elements().adjoint() : elements(), tolerance);
  }

 private:
  [[nodiscard]] Coefficients<W> elements() const { return {device_.backend(), In<W>(matrix_)}; }

  /// Brings the maxima of the columns of `lines` near 1.
  void even(Out<W> lines, std::vector<int>& exponents, Index tied) {
    std::vector<double> maxima = Coefficients<W>(device_.backend(), In<W>(lines)).column_maxima();
    if (tied > 0) std::fill_n(maxima.begin(), tied, *std::max_element(maxima.begin(), maxima.begin() + tied));
    const Exponents found(maxima);
    device_.widen(lines, nullptr, device_.from_host(found.scales()).data(), lines);
    std::ranges::transform(exponents, found.values, exponents.begin(), std::plus());
    const int usual = exponents[std::ranges::max_element(maxima) - maxima.begin()];
    for (Index line = 0; line < lines.columns; ++line)
      if (maxima[line] == 0) exponents[line] = usual;
    if (found.are_clamped()) even(lines, exponents, tied);
  }

  Algebra<W> device_;
  Temporary<W> matrix_;
  Scaling scaling_;
};

template <class W> class Contest {
 public:
  /// A tolerance above the level of rounding speaks of the rows as the caller weighted them, as long as half of the
  /// digits of the light ones show beside the heavy ones.
  Contest(const Problem<W>& problem, Balance by_columns)
      : tolerance_(problem.tolerance),
        doubtful_rows_(problem.doubt.rows),
        least_spread_(problem.regularises() ? -std::ilogb(problem.precision) / 2 : even_spread),
        best_(std::move(by_columns)) {}

  void enter(Scaled<W> candidate) {
    candidate.even_rows(doubtful_rows_);
    candidate.even_columns();
    const int row_spread = spread(candidate.scaling().rows);
    if (row_spread <= least_spread_) return;
    const Cut cut = candidate.cut(tolerance_);
    double gain = row_spread > weighted_spread ? 1 / tolerable_loss : blaming_gain;
    if (best_.scales_rows()) gain = 1;
    if (cut.rank > best_.cut.rank || (cut.rank == best_.cut.rank && gain * cut.condition < best_.cut.condition))
      best_ = {candidate.scaling(), cut};
  }

  [[nodiscard]] Balance winner() && { return std::move(best_); }

 private:
  double tolerance_;
  Index doubtful_rows_;
  int least_spread_;
  Balance best_;
};

}  // namespace

template <class W> Balance find_balance(const Problem<W>& problem, std::optional<Cut> by_columns) {
  const Coefficients<W>& a = problem.a;
  Balance plain{.scaling = {{}, exponents_of(a)}, .cut = by_columns.value_or(Cut{})};
  const bool is_large = a.rows() * a.columns() > few_elements;
  if (is_large && by_columns && by_columns->rank < problem.order() && cut_holds_in_every_row(problem, *by_columns))
    return plain;

  Scaled<W> columns_first(a);
  columns_first.even_columns();
  if (!by_columns) plain.cut = columns_first.cut(problem.tolerance);
  Contest<W> contest(problem, std::move(plain));
  contest.enter(std::move(columns_first));
  contest.enter(Scaled<W>(a));
  const Temporary<W> on_host = a.device().to_host(a.copy());
  // Noise in a factor would mislead the geometric scaling. But the factor shows the units of the columns by itself.
  Scaled<W> by_units(a.device(), on_host,
                     problem.doubt.rows == 0 ? geometric_scaling<W>(on_host)
                                             : Scaling{std::vector<int>(a.rows()),
                                                       exponents_of(a.block(0, 0, problem.doubt.rows, a.columns()))});
  if (by_units.is_finite()) contest.enter(std::move(by_units));
  return std::move(contest).winner();
}

#define PLUMBLINE_INSTANTIATE(W) template Balance find_balance(const Problem<W>&, std::optional<Cut>);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
