// The rows that a regression stands for: those of A and y with their weights, and below them those of the ridge.
#pragma once

#include "library/backend/row_weights.hpp"
#include "library/operations/checks.hpp"
#include "library/operations/least_squares/problem.hpp"

namespace plumbline::detail::regression {

/// A copy in double precision, each row times the power of two of its weight (backend/row_weights.hpp). Zeros stand in
/// for an A without rows or columns.
template <class W> class WeightedRows {
 public:
  /// `weights` is a column, or empty for all ones. Throws if one is negative or not finite.
  template <class T>
  WeightedRows(const Checks& checks, Backend& backend, In<T> a, In<T> y, In<backend::Real<T>> weights, double ridge);

  /// The first `rows` of them.
  [[nodiscard]] lstsq::Problem<W> problem(Index rows, double tolerance, double precision) const {
    return {.a = {device_.backend(), In<W>(both_).block(0, 0, rows, both_.columns - 1)},
            .b = both_.block(0, both_.columns - 1, rows, 1),
            .tolerance = tolerance,
            .precision = precision,
            .row_weights = {rests_.data, roots_.data()}};
  }

  [[nodiscard]] Index rows() const { return both_.rows; }
  [[nodiscard]] Index dropped() const { return dropped_; }
  /// All rows have been multiplied by 2^this too, if that was needed to keep them within the range of double.
  [[nodiscard]] int shift() const { return shift_; }
  /// False if they span more than that range.
  [[nodiscard]] bool are_exact() const { return exact_; }

 private:
  lstsq::Algebra<W> device_;
  backend::Temporary<W> both_;  // [A y].
  backend::Temporary<double> rests_;
  backend::Buffer<double> roots_;
  Index dropped_ = 0;
  int shift_ = 0;
  bool exact_ = true;
};

}  // namespace plumbline::detail::regression
