#include "library/operations/least_squares/multiprecision/ldl.hpp"

#include "library/cpu/parallel.hpp"

#include <numeric>

namespace plumbline::detail::lstsq::multiprecision {
namespace {

/// A product and a sum of these numbers take as long as touching this many elements of an array.
constexpr Index operation_cost = 64;

template <class Work> void for_each_line(Index count, Index operations, const Work& work) {
  const Index step = backend::cpu::items_per_piece(operations * operation_cost);
  backend::cpu::parallel_ranges(count, step, [&](Index first, Index last) {
    for (Index i = first; i < last; ++i) work(i);
  });
}

}  // namespace

Ldl::Ldl(const Symmetric& g, const std::vector<double>& floors, Index most, Bits bits) : bits_(bits), rows_(g.size()) {
  // Among nearly equal candidates the first wins, so that rounding does not choose, and every precision chooses alike.
  constexpr double nearly_equal = 0.01;
  Numbers diagonal;
  for (const Numbers& row : g) diagonal.emplace_back(row.back(), bits);
  std::vector<Index> remaining(g.size());
  std::iota(remaining.begin(), remaining.end(), 0);
  while (!remaining.empty()) {
    std::vector<double> heights(remaining.size());
    std::ranges::transform(remaining, heights.begin(), [&](Index i) { return log2(diagonal[i]) - floors[i]; });
    const double highest = std::ranges::max(heights);
    if (highest <= nearly_equal) return;
    if (rank() == most) {
      exact_ = false;
      return;
    }
    const auto first = std::ranges::find_if(heights, [&](double height) { return height >= highest - nearly_equal; });
    const Index pivot = remaining[first - heights.begin()];
    std::erase(remaining, pivot);
    eliminate(g, pivot, remaining, diagonal);
  }
}

void Ldl::eliminate(const Symmetric& g, Index pivot, const std::vector<Index>& remaining, Numbers& diagonal) {
  const Index step = rank();
  Numbers scaled = rows_[pivot];
  for (Index k = 0; k < step; ++k) scaled[k] *= d_[k];
  for_each_line(std::ssize(remaining), step, [&](Index position) {
    const Index i = remaining[position];
    Number element(g[std::max(i, pivot)][std::min(i, pivot)], bits_);
    subtract_products(element, rows_[i], scaled, step);
    rows_[i].emplace_back(element / diagonal[pivot], bits_);
    diagonal[i] -= rows_[i].back() * element;
  });
  rows_[pivot].emplace_back(1, bits_);
  d_.push_back(diagonal[pivot]);
  pivots_.push_back(pivot);
}

Numbers Ldl::forward(const Numbers& c) const {
  Numbers w;
  for (const Index pivot : pivots_) {
    Number element(c[pivot], bits_);
    subtract_products(element, rows_[pivot], w, std::ssize(w));
    w.push_back(std::move(element));
  }
  return w;
}

Numbers Ldl::divide(Numbers w) const {
  for (Index k = 0; k < rank(); ++k) w[k] /= d_[k];
  return w;
}

Numbers Ldl::backward(Numbers w) const {
  Numbers y = zeros(std::ssize(rows_), bits_);
  for (Index k = rank() - 1; k >= 0; --k) {
    y[pivots_[k]] = w[k];
    w.pop_back();
    if (k > 0) add_multiple(w, -y[pivots_[k]], rows_[pivots_[k]]);
  }
  return y;
}

Numbers Ldl::times(const Numbers& w) const {
  Numbers y = zeros(std::ssize(rows_), bits_);
  for (std::size_t i = 0; i < y.size(); ++i) {
    subtract_products(y[i], rows_[i], w, std::ssize(rows_[i]));
    y[i] = -y[i];
  }
  return y;
}

Numbers Ldl::transposed_times(const Numbers& c) const {
  Numbers w = zeros(rank(), bits_);
  for (std::size_t i = 0; i < rows_.size(); ++i) add_multiple(w, c[i], rows_[i]);
  return w;
}

Symmetric Ldl::gram(const double* weights) const {
  Symmetric product(rank());
  for_each_line(rank(), std::ssize(rows_) * rank(), [&](Index k) {
    product[k] = zeros(k + 1, bits_);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Numbers& row = rows_[i];
      if (k >= std::ssize(row)) continue;
      add_multiple(product[k], weights != nullptr ? Number(row[k] * weights[i], bits_) : row[k], row);
    }
  });
  return product;
}

Numbers Ldl::inverse_root(Index k) const {
  Numbers w = zeros(rank(), bits_);
  w[k] = 1 / sqrt(d_[k]);
  return w;
}

}  // namespace plumbline::detail::lstsq::multiprecision
