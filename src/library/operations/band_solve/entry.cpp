// Validates a band solve, splits its right-hand sides into batches, and turns failures into errors.
#include "library/operations/band_solve/entry.hpp"

#include "library/operations/band_solve/attempts.hpp"
#include "library/operations/diagonals.hpp"

#include <cmath>

namespace plumbline::detail::band {
namespace {

constexpr Checks checks("solve");

/// Refinement keeps three copies of a batch in double precision, so a batch has about this many entries at most,
constexpr Index batch_entries = Index{1} << 26;
/// but enough columns to repay a factorisation, and few enough to keep its readings small.
constexpr Index least_batch_columns = 7;
constexpr Index most_batch_columns = Index{1} << 14;

void check_arguments(const Argument& array, Index rows, Index columns, const Argument& b, const Argument& x) {
  if (rows != columns)
    checks.fail(ErrorCode::shape_mismatch, "A is {} x {}, but must be square; pass its to_dense() to least_squares()",
                rows, columns);
  checks.shape(b, rows, b.footprint.columns, "to have as many rows as A");
  checks.shape(x, rows, b.footprint.columns, "to match b");
  checks.same_device(array, b);
  checks.same_device(b, x);
  checks.distinct_elements(x);
  checks.written(array);
  checks.written(b);
  checks.disjoint(array, x);
  checks.disjoint_or_same(b, x);
  if (b.device.backend().is_capturing())
    checks.fail(ErrorCode::invalid_argument,
                "the stream is being captured, but a band solve waits for its bound; call it outside the graph");
}

/// The position of the first NaN or Inf, column by column.
template <class T> std::optional<Index> first_non_finite(Backend& backend, In<T> a) {
  const backend::Temporary<T> copy(backend, a.rows, a.columns);
  assign<T>(backend, copy, a);
  const std::vector<T> values = copy.to_host();
  for (Index k = 0; k < std::ssize(values); ++k) {
    if (!std::isfinite(std::real(values[k])) || !std::isfinite(std::imag(values[k]))) return k;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_entry(const char* name, Index row, std::optional<Index> column) {
  const std::string position = column ? fmt::format("({}, {})", row, *column) : fmt::format("[{}]", row);
  checks.fail(ErrorCode::non_finite, "{}{} is NaN or Inf, but must be finite; replace it", name, position);
}

template <class T> [[noreturn]] void refuse_non_finite(Backend& backend, backend::SquareBand<T> a, In<T> b) {
  for (Index offset = -a.lower; offset <= a.upper; ++offset) {
    if (const auto step = first_non_finite(backend, diagonal(a.elements, offset)))
      refuse_entry("A", *step + std::max<Index>(0, -offset), *step + std::max<Index>(0, offset));
  }
  const Index position = first_non_finite(backend, b).value_or(0);
  refuse_entry("b", position % b.rows, b.columns > 1 ? std::optional(position / b.rows) : std::nullopt);
}

/// `first` is the column of b at which the batch starts.
void check_outcome(const Outcome& outcome, Index first) {
  if (outcome.overflowing_side >= 0)
    checks.fail(ErrorCode::non_finite, "the solution for column {} of b overflows; scale b down or A up",
                first + outcome.overflowing_side);
  if (outcome.underflowing_side >= 0)
    checks.fail(ErrorCode::singular,
                "the solution for column {} of b underflows, so no digit of it is sure; scale b up or A down",
                first + outcome.underflowing_side);
  if (outcome.bound < 1) return;
  const std::string position =
      outcome.dependent_column ? fmt::format(": column {} depends on the others", *outcome.dependent_column) : "";
  // The estimate is from below, and a zero pivot may have cut it short.
  constexpr double telling = 1e12;
  const std::string condition =
      outcome.condition > telling ? fmt::format(" (condition about {:.1e})", outcome.condition) : "";
  checks.fail(ErrorCode::singular,
              "A is singular, or so nearly that no digit of x is sure{}{}; pass its to_dense() "
              "to least_squares() for the solution of least norm",
              condition, position);
}

}  // namespace

template <class T>
SolveInfo solve(const Argument& array, backend::SquareBand<T> a, const Dense<T>& b, const Dense<T>& x) {
  check_arguments(array, a.elements.rows, a.elements.columns, {"b", b}, {"x", x});
  SolveInfo info;
  if (strided(x).empty()) return info;
  Backend& backend = b.device.backend();
  const Index batch = std::clamp(batch_entries / b.rows, least_batch_columns, most_batch_columns);
  // A later batch may fail, and x must then be as it was.
  const backend::Temporary<T> held(backend, x.rows, b.columns > batch ? b.columns : 0);
  const Out<T> target = held.empty() ? strided(x) : Out<T>(held);
  for (Index first = 0; first < b.columns; first += batch) {
    const Index count = std::min(batch, b.columns - first);
    const std::optional<Outcome> outcome =
        solve_columns<T>(backend, a, strided(b).column_range(first, count), target.column_range(first, count));
    if (!outcome) refuse_non_finite<T>(backend, a, strided(b));
    check_outcome(*outcome, first);
    info = {std::max(info.error_bound, outcome->bound), std::max(info.condition, outcome->condition)};
  }
  if (!held.empty()) assign<T>(backend, strided(x), held);
  mark_written(x.storage.get());
  return info;
}

#define PLUMBLINE_INSTANTIATE(T) \
  template SolveInfo solve(const Argument&, backend::SquareBand<T>, const Dense<T>&, const Dense<T>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::band
