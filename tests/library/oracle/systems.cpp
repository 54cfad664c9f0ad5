#include "library/oracle/systems.hpp"

#include "library/oracle/problems.hpp"
#include "library/support/reference.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::test::oracle {
namespace {

class SystemMaker {
 public:
  SystemMaker(Trial& trial, Precision precision, SystemShape shape)
      : trial_(trial), precision_(precision), structure_(shape.structure), n_(shape.order) {
    if (structure_ == Structure::banded) std::tie(below_, above_) = std::pair(shape.below, shape.above);
    if (structure_ == Structure::upper) below_ = 0;
    if (structure_ == Structure::lower) above_ = 0;
  }

  Table plain() {
    using M = SystemMaker;
    if (structure_ == Structure::general)
      return (this->*trial_.among({&M::conditioned, &M::conditioned, &M::conditioned, &M::random, &M::growing,
                                   &M::cauchy, &M::low_rank, &M::differences}))();
    if (structure_ == Structure::positive_definite)
      return hermitian((this->*trial_.among({&M::gram, &M::gram, &M::gram, &M::cauchy, &M::low_rank_gram}))());
    return (this->*trial_.among({&M::dominant, &M::random, &M::random, &M::growing, &M::differences, &M::holed}))();
  }

  /// Powers of two: none, all over a range, a few far out, or rising evenly.
  std::vector<double> scales(const char* name) {
    const int range = precision_.single ? trial_.among({6, 20, 40}) : trial_.among({10, 30, 100, 400});
    const Index pattern = trial_.between(0, 6);
    std::vector<double> values(n_, 1);
    for (Index i = 0; i < n_; ++i) {
      if (pattern == 0) values[i] = std::ldexp(1.0, trial_.between(-range / 2, range / 2));
      if (pattern == 1 && trial_.one_in(4)) values[i] = std::ldexp(1.0, trial_.among({-range, range}) / 2);
      if (pattern == 2) values[i] = std::ldexp(1.0, range * i / n_ - range / 2);
    }
    if (pattern <= 2) trial_.note("{} scaled in pattern {} over 2^{}", name, pattern, range);
    return values;
  }

  /// Random; small whole numbers with zeros among them; of many magnitudes; or 0.
  Table solutions(Index count) {
    const Index pattern = trial_.among({0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3});
    trial_.note("x in pattern {}", pattern);
    Table x = Table::random(trial_, precision_, n_, count);
    for (Value& value : x.cells) {
      if (pattern == 1) value = whole(2);
      if (pattern == 2) value *= std::ldexp(1.0, -trial_.between(0, precision_.single ? 30 : 70));
      if (pattern == 3) value = 0;
    }
    return x;
  }

 private:
  Value whole(Index most) {
    const auto part = [&] { return static_cast<double>(trial_.between(-most, most)); };
    return {part(), precision_.complex ? part() : 0};
  }

  /// Up to a little beyond what the type resolves.
  double some_condition() {
    const double condition = std::pow(precision_.epsilon(), -1.15 * std::abs(trial_.real()));
    trial_.note("condition {:.2g}", condition);
    return condition;
  }

  /// entry(i, j) within the band.
  Table filled(const std::function<Value(Index, Index)>& entry) {
    Table a(n_, n_);
    for (Index j = 0; j < n_; ++j)
      for (Index i = std::max<Index>(j - above_, 0); i < std::min(j + below_ + 1, n_); ++i)
        a(i, j) = precision_.round(entry(i, j));
    return a;
  }

  Table hermitian(const Table& a) {
    return filled([&](Index i, Index j) { return (a(i, j) + std::conj(a(j, i))) / 2.0; });
  }

  Table gram_of(const Table& root) {
    Table adjoint = root.transposed();
    for (Value& value : adjoint.cells) value = std::conj(value);
    return times(adjoint, root, precision_);
  }

  Table conditioned() { return with_condition(trial_, precision_, n_, n_, some_condition()); }
  Table gram() { return gram_of(with_condition(trial_, precision_, n_, n_, std::sqrt(some_condition()))); }

  Table random() {
    trial_.note("random");
    return filled([&](Index, Index) { return precision_.random(trial_); });
  }

  Table dominant() {
    trial_.note("diagonally dominant");
    const auto weight = static_cast<double>(std::min(below_ + above_, n_) + 2);
    return filled([&](Index i, Index j) { return precision_.random(trial_) + (i == j ? weight : 0); });
  }

  /// Wilkinson's matrix, in which partial pivoting doubles the last column at each step, or one near it.
  Table growing() {
    const double wobble = trial_.among({0.0, 0.01, 0.3});
    trial_.note("pivot growth, wobble {}", wobble);
    return filled([&](Index i, Index j) -> Value {
      if (i > j) return wobble * std::abs(trial_.real()) - 1;
      return i == j || j == n_ - 1 ? 1.0 + wobble * std::abs(trial_.real()) : 0;
    });
  }

  /// Hilbert's matrix or one like it, with a ridge that sets its condition.
  Table cauchy() {
    const double offset = trial_.among({1.0, 0.5, 3.0});
    const double ridge = trial_.one_in(3) ? 0 : 1 / some_condition();
    trial_.note("like Hilbert's");
    return filled([&](Index i, Index j) { return 1 / (static_cast<double>(i + j) + offset) + (i == j ? ridge : 0); });
  }

  Table wide_root() {
    const Index rank = trial_.one_in(2) ? n_ - 1 : trial_.between(0, n_ - 1);
    trial_.note("exactly of rank {}", rank);
    return rank == 0 ? Table(1, n_) : whole_numbers(trial_, precision_, rank, n_);
  }
  Table low_rank_gram() { return gram_of(wide_root()); }
  Table low_rank() {
    const Table root = wide_root();
    return times(whole_numbers(trial_, precision_, n_, root.rows), root, precision_);
  }

  /// Rows of whole numbers that sum to 0, so exactly singular, or that with a little added to the diagonal.
  Table differences() {
    const double ridge = trial_.one_in(3) ? 0 : 1 / some_condition();
    const auto reach = trial_.among<Index>({1, 2, n_});
    trial_.note("differences over {} neighbours, ridge {:.2g}", reach, ridge);
    Table a = filled([&](Index i, Index j) { return i != j && std::abs(i - j) <= reach ? -trial_.between(1, 3) : 0; });
    for (Index i = 0; i < n_; ++i) {
      Value sum = 0;
      for (Index j = 0; j < n_; ++j) sum += a(i, j);
      a(i, i) = precision_.round(ridge - sum);
    }
    return a;
  }

  /// Zeros or tiny values on the diagonal: all of it, or here and there.
  Table holed() {
    const auto rarity = trial_.among<Index>({1, 3, n_});
    const double left = trial_.among({0.0, 0.0, precision_.epsilon()});
    trial_.note("one diagonal element in {} times {:.2g}", rarity, left);
    return filled([&](Index i, Index j) {
      const Value value = precision_.random(trial_) + trial_.among({-2.0, 2.0});
      return i == j && trial_.one_in(rarity) ? left * value : value;
    });
  }

  Trial& trial_;
  Precision precision_;
  Structure structure_;
  Index n_;
  Index below_ = n_;
  Index above_ = n_;
};

}  // namespace

System random_system(Trial& trial, Precision precision, SystemShape shape) {
  trial.note("order {}, {} sides", shape.order, shape.sides);
  const bool hermitian = shape.structure == Structure::positive_definite;
  SystemMaker maker(trial, precision, shape);
  const Table plain = maker.plain();
  const std::vector<double> weights = maker.scales("rows");
  const Table with_units = scale_columns(plain, hermitian ? weights : maker.scales("columns"));
  // In a quarter of the systems the units are in b too, so that the short columns hardly show in it.
  const Table b = trial.one_in(3)
                      ? Table::random(trial, precision, shape.order, shape.sides)
                      : times(trial.one_in(4) ? with_units : plain, maker.solutions(shape.sides), precision);
  System system{scale_rows(with_units, weights), trial.one_in(8) ? b : scale_rows(b, weights), hermitian};

  const int top = precision.single ? 140 : 1060;
  const int of_a = trial.one_in(5) ? trial.among<int>({top, -top, static_cast<int>(trial.between(-top, top))}) : 0;
  const int of_b = of_a == 0 ? 0 : of_a + trial.between(-top, top) / trial.among({1, 2, 50});
  if (of_a != 0) trial.note("A times 2^{}, b times 2^{}", of_a, of_b);
  shift(system.b, of_b, precision);
  // Digits lost to underflow could leave a matrix well conditioned but not definite.
  if (Table shifted = system.a; shift(shifted, of_a, precision) || !hermitian) system.a = shifted;
  return system;
}

}  // namespace plumbline::test::oracle
