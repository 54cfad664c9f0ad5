// Sparsity patterns. Each row depends on its number alone, so threads can make them in any order.
#include "patterns.hpp"

#include "random.hpp"

#include <cmath>
#include <numeric>

namespace plumbline::bench {
namespace {

using enum SparseProduct::Pattern;

bool is_stencil(const SparseProduct& problem) {
  return problem.pattern == five_point || problem.pattern == seven_point || problem.pattern == twenty_seven_point;
}

Index row_count(const SparseProduct& problem) {
  const Index size = problem.size;
  if (problem.pattern == five_point) return size * size;
  return is_stencil(problem) ? size * size * size : size;
}

template <class Visit> void visit_stencil(const SparseProduct& problem, Index row, Visit visit) {
  const Index side = problem.size;
  if (problem.pattern == five_point) {
    for (const Index column : {row - side, row - 1, row, row + 1, row + side})
      if (column >= 0 && column < side * side) visit(column);
    return;
  }
  if (problem.pattern == seven_point) {
    for (const Index step : {side * side, side, Index{1}})
      if (row / step % side > 0) visit(row - step);
    visit(row);
    for (const Index step : {Index{1}, side, side * side})
      if (row / step % side < side - 1) visit(row + step);
    return;
  }
  const auto around = [side](Index centre, auto each) {
    for (Index k = std::max<Index>(centre - 1, 0); k < std::min(centre + 2, side); ++k) each(k);
  };
  around(row / side / side, [&](Index z) {
    around(row / side % side, [&](Index y) { around(row % side, [&](Index x) { visit((z * side + y) * side + x); }); });
  });
}

Index row_length(const SparseProduct& problem, Index row) {
  if (is_stencil(problem)) {
    Index length = 0;
    visit_stencil(problem, row, [&](Index) { ++length; });
    return length;
  }
  Random random(2 * row);
  if (problem.pattern != power_law) return problem.length + random.below(2);
  const double longest = std::min<Index>(200'000, problem.size);
  return static_cast<Index>(std::min(longest, 4 * std::pow(1 - random.uniform(), -0.75)));
}

void fill_row(const SparseProduct& problem, Index row, std::span<std::int32_t> columns) {
  if (is_stencil(problem)) {
    visit_stencil(problem, row, [next = columns.begin()](Index column) mutable { *next++ = column; });
    return;
  }
  // Sorted draws from a range shorter by the row's length, each moved up by its rank, are distinct.
  const Index width = problem.pattern == banded ? std::min(problem.size, 16 * problem.length) : problem.size;
  const Index first = std::clamp<Index>(row - width / 2, 0, problem.size - width);
  Random random(2 * row + 1);
  for (std::int32_t& column : columns) column = first + random.below(width - std::ssize(columns) + 1);
  std::ranges::sort(columns);
  for (Index k = 0; k < std::ssize(columns); ++k) columns[k] += k;
}

}  // namespace

Structure make_structure(const SparseProduct& problem) {
  const Index rows = row_count(problem);
  std::vector<std::int32_t> offsets(rows + 1);
#pragma omp parallel for
  for (Index row = 0; row < rows; ++row) offsets[row + 1] = row_length(problem, row);
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<std::int32_t> columns(offsets.back());
#pragma omp parallel for schedule(dynamic, 4096)
  for (Index row = 0; row < rows; ++row)
    fill_row(problem, row, {columns.data() + offsets[row], columns.data() + offsets[row + 1]});
  return {std::move(offsets), std::move(columns)};
}

}  // namespace plumbline::bench
