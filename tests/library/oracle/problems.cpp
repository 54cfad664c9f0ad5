#include "library/oracle/problems.hpp"

#include "library/support/reference.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::test::oracle {
namespace {

struct Plain {
  Table a;
  std::optional<Index> rank;
  bool rank_is_exact = true;
};

class Maker {
 public:
  Maker(Trial& trial, Precision precision, Index rows, Index columns)
      : trial_(trial), precision_(precision), rows_(rows), columns_(columns), order_(std::min(rows, columns)) {}

  Plain plain() {
    return (this->*trial_.among({&Maker::conditioned, &Maker::conditioned, &Maker::exact_loss, &Maker::near_loss,
                                 &Maker::banded, &Maker::polynomial, &Maker::repeated_rows}))();
  }

  /// Exponents for `count` lines: none, all over the range, a few high, a few low, or rising evenly.
  std::vector<double> scales(const char* name, Index count) {
    const int range = precision_.single ? trial_.among({8, 20, 45}) : trial_.among({10, 30, 47, 100, 400});
    const Index pattern = trial_.between(0, 6);
    const Index few = trial_.size(order_);
    std::vector<double> values(count, 1);
    for (Index i = 0; i < count; ++i) {
      if (pattern == 0) values[i] = std::ldexp(1.0, trial_.between(-range / 2, range / 2));
      if (pattern == 1 && trial_.between(1, count) <= few) values[i] = std::ldexp(1.0, range);
      if (pattern == 2 && trial_.between(1, count) <= few) values[i] = std::ldexp(1.0, -range);
      if (pattern == 3) values[i] = std::ldexp(1.0, range * i / count);
    }
    if (pattern <= 3) trial_.note("{} in pattern {} over 2^{}", name, pattern, range);
    return values;
  }

  Table sides(const Table& a, Index count) {
    const double noise = trial_.among({0.0, 0.0, 1e-6, 1.0, 1e3});
    Table b = right_hand_sides(trial_, precision_, a, count, noise);
    trial_.note("noise {}", noise);
    if (trial_.one_in(6)) return Table::random(trial_, precision_, a.rows, count);
    // Equal rows that pull opposite ways leave x alone, however large their residuals.
    for (Index i = 1; i < a.rows; ++i) {
      if (rows_of(a, i, 1).cells != rows_of(a, i - 1, 1).cells || trial_.one_in(2)) continue;
      const double pull = std::ldexp(1.0, trial_.between(0, 20));
      b(i, 0) = precision_.round(b(i, 0) + pull);
      b(i - 1, 0) = precision_.round(b(i - 1, 0) - pull);
    }
    return b;
  }

 private:
  /// Up to a little beyond what the type resolves.
  Plain conditioned() {
    const double digits = 1.1 * std::abs(trial_.real());
    const double condition = std::pow(precision_.epsilon(), -digits);
    trial_.note("condition {:.2g}", condition);
    return {with_condition(trial_, precision_, rows_, columns_, condition),
            digits < 0.5 ? std::optional(order_) : std::nullopt};
  }

  Plain exact_loss() {
    const Index rank = trial_.size(order_);
    trial_.note("exactly of rank {}", rank);
    Table right = whole_numbers(trial_, precision_, rank, columns_);
    for (Index j = rank; j < columns_; ++j) {
      if (trial_.one_in(2)) continue;
      const Index source = trial_.between(0, j - 1);
      const double multiple = trial_.among({0.0, 1.0, 1.0, -3.0});
      for (Index i = 0; i < rank; ++i) right(i, j) = multiple * right(i, source);
    }
    return {times(whole_numbers(trial_, precision_, rows_, rank), right, precision_), rank};
  }

  Plain near_loss() {
    const Index rank = trial_.size(order_);
    trial_.note("of rank {} to within rounding", rank);
    const double condition = std::pow(precision_.epsilon(), -0.4 * std::abs(trial_.real()));
    return {times(with_condition(trial_, precision_, rows_, rank, condition),
                  with_condition(trial_, precision_, rank, columns_, 2), precision_),
            rank, rank == order_};
  }

  /// Zeros defeat a scaling by maxima.
  Plain banded() {
    trial_.note("banded");
    Table a(rows_, columns_);
    for (Index j = 0; j < columns_; ++j) {
      for (Index i = 0; i < rows_; ++i) {
        const Index distance = std::abs(i % order_ - j % order_);
        if (distance <= 1) a(i, j) = precision_.round((distance == 0 ? 4.0 : 0.0) + precision_.random(trial_));
      }
    }
    return {a, order_};
  }

  /// Powers of points far from the origin, such as dates.
  Plain polynomial() {
    const double start = std::pow(precision_.epsilon(), -trial_.real() / static_cast<double>(columns_));
    trial_.note("polynomial from {:.2g}", start);
    Table a(rows_, columns_);
    for (Index i = 0; i < rows_; ++i) {
      const double point = 1 + static_cast<double>(i) / static_cast<double>(rows_) / start;
      for (Index j = 0; j < columns_; ++j) a(i, j) = precision_.round(std::pow(point / (1 + 1 / start), j % 24));
    }
    return {a, std::nullopt};
  }

  /// With weights, these become constraints that depend on each other.
  Plain repeated_rows() {
    const Index distinct = trial_.between((rows_ + 2) / 3, rows_);
    trial_.note("{} distinct rows", distinct);
    const Table source = with_condition(trial_, precision_, distinct, columns_, 10);
    Table a(rows_, columns_);
    for (Index j = 0; j < columns_; ++j)
      for (Index i = 0; i < rows_; ++i) a(i, j) = source(i * distinct / rows_, j);
    return {a, std::min(distinct, columns_)};
  }

  Trial& trial_;
  Precision precision_;
  Index rows_;
  Index columns_;
  Index order_;
};

}  // namespace

bool shift(Table& table, int exponent, Precision precision) {
  int highest = std::numeric_limits<int>::min() / 2;
  for (const Value value : table.cells)
    if (value != 0.0) highest = std::max(highest, std::ilogb(magnitude(value)));
  exponent = std::min(exponent, (precision.single ? 120 : 1016) - highest);
  bool exact = true;
  for (Value& value : table.cells) {
    const auto moved = [](Value v, int by) { return Value(std::ldexp(v.real(), by), std::ldexp(v.imag(), by)); };
    const Value before = std::exchange(value, precision.round(moved(value, exponent)));
    exact = exact && moved(value, -exponent) == before;
  }
  return exact;
}

Problem random_problem(Trial& trial, Precision precision, Index rows, Index columns, Index sides) {
  Maker maker(trial, precision, rows, columns);
  const Plain plain = maker.plain();
  const std::vector<double> weights = maker.scales("weights", rows);
  const Table with_units = scale_columns(plain.a, maker.scales("units", columns));
  // In a third of the problems the units are in b too, so that the short columns hardly show in it.
  const Table b = maker.sides(trial.one_in(3) ? with_units : plain.a, sides);
  Problem problem{scale_rows(with_units, weights), trial.one_in(8) ? b : scale_rows(b, weights), weights, plain.rank,
                  plain.rank && plain.rank_is_exact};

  const int top = precision.single ? 128 : 1024;
  const int of_a = trial.one_in(5) ? trial.between(-top, top) : 0;
  const int of_b = of_a == 0 ? 0 : of_a + trial.between(-top / 2, top / 2);
  if (of_a != 0) trial.note("A times 2^{}, b times 2^{}", of_a, of_b);
  shift(problem.b, of_b, precision);
  if (!shift(problem.a, of_a, precision)) {
    trial.note("A has lost digits to underflow");
    problem.rank.reset();
    problem.rank_is_exact = false;
  }
  return problem;
}

}  // namespace plumbline::test::oracle
