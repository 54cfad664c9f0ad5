#include "checker/reference/sparse_system.hpp"

#include "checker/reference/lapack.hpp"
#include "checker/reference/orderings.hpp"

namespace plumbline::reference {
namespace {

/// Products: below this many, a better order saves too little time to matter.
constexpr double least_worth_reordering = 1e7;
/// About a minute, since the matrix is taken to be dense.
constexpr Index most_eigenvalues = 2500;

/// As if the matrix were a band whose width varies.
bool is_worth_reordering(const SparseColumns& a) {
  double products = 0;
  for (Index j = 0; j < a.width(); ++j) {
    Index reach = 0;
    for (const ColumnEntry& entry : a.columns[j]) reach = std::max(reach, std::abs(entry.row - j));
    products += static_cast<double>(reach) * static_cast<double>(reach);
  }
  return products > least_worth_reordering;
}

Indices order_for(const SparseColumns& a, Elimination method, bool reorders) {
  if (!reorders) return natural_order(a.width());
  return dissection_order(a, method == Elimination::cholesky ? Coupling::entries : Coupling::rows);
}

Index first_at_most(const std::vector<double>& values, double bound) {
  const auto found = std::ranges::find_if(values, [&](double value) { return value <= std::max(bound, 0.0); });
  return found == values.end() ? -1 : found - values.begin();
}

}  // namespace

SparseSystem::SparseSystem(SparseColumns a, Elimination method, bool free_to_reorder, double threshold)
    : a_(std::move(a)),
      method_(method),
      strategy_{.reflects = method == Elimination::qr,
                .threshold = method == Elimination::lu ? threshold : 0,
                .keeps_positive = method == Elimination::cholesky},
      // Without pivoting, another order could meet a zero that the program's does not.
      hides_order_(!free_to_reorder && (method != Elimination::lu || threshold > 0) && is_worth_reordering(a_)),
      factor(a_, order_for(a_, method, free_to_reorder || hides_order_), strategy_) {}

std::vector<double> SparseSystem::diagonal_of(const SparseFactor& made) const {
  std::vector<double> sizes(made.steps.size());
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    const Number pivot = made.steps[k].pivot;
    if (method_ == Elimination::cholesky && (made.steps[k].was_negative || pivot.real() <= 0)) break;
    sizes[k] = method_ == Elimination::cholesky ? std::sqrt(pivot.real()) : std::abs(pivot);
  }
  return sizes;
}

std::vector<double> SparseSystem::diagonal() const {
  return hides_order_ ? diagonal_of({a_, natural_order(a_.width()), strategy_}) : diagonal_of(factor);
}

Index SparseSystem::first_small_pivot(double tolerance) const {
  // The costly order is needed only to say where.
  return first_at_most(diagonal_of(factor), tolerance) < 0 ? -1 : first_at_most(diagonal(), tolerance);
}

double SparseSystem::breakdown(const Problem& problem) const {
  const Index not_positive = method_ == Elimination::cholesky ? first_small_pivot(0) : -1;
  if (not_positive < 0) return static_cast<double>(first_small_pivot(problem.scalar("tol").real()));
  return static_cast<double>(not_positive + (problem.call.counts_breakdown_from_one ? 1 : 0));
}

Numbers eigenvalues_of(const SparseColumns& a) {
  if (a.rows > most_eigenvalues) throw contracts::Unsupported("a matrix of so high an order");
  Dense<Number> full(a.rows, a.rows);
  for (Index j = 0; j < a.rows; ++j)
    for (const ColumnEntry& entry : a.columns[j]) full(entry.row, j) += entry.value;
  Numbers values(a.rows);
  if (!full.is_finite() || LAPACKE_zgeev(by_columns, 'N', 'N', a.rows, full.data(), full.leading(), values.data(),
                                         nullptr, 1, nullptr, 1) != 0)
    std::ranges::fill(values, std::nan(""));
  return values;
}

}  // namespace plumbline::reference
