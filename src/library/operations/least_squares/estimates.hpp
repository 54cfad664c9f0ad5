// Extreme singular values of a triangular factor, by power iteration from a fixed start. Every estimate errs towards a
// better conditioned matrix. `r` is upper triangular, with zeros below. Each function waits.
#pragma once

#include "library/operations/least_squares/workspace.hpp"

namespace plumbline::detail::lstsq {

/// Numbers in [-1, 1), the same from every object. This is Knuth's generator for MMIX: the standard library's cost more
/// to set up than a small problem does to solve.
class RandomReals {
 public:
  double operator()() {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return static_cast<double>(static_cast<std::int64_t>(state_ ^ (state_ << 32))) * 0x1p-63;
  }

 private:
  std::uint64_t state_ = 1;
};

template <class W> Temporary<W> random_matrix(Algebra<W> algebra, Index rows, Index columns);

/// The largest singular value of any square matrix, to about 2%. It must lie within 2^+-12.
template <class W> double estimate_norm(Algebra<W> algebra, In<W> r);

template <class W> double estimate_condition(Algebra<W> algebra, In<W> r);

/// Whether a matrix with this estimate surely has full rank. With a random start, the estimate is 8 times too low less
/// than once in a thousand, whatever the singular values.
inline bool clears_tolerance(double condition, double tolerance) { return 8 * condition * tolerance < 1; }

}  // namespace plumbline::detail::lstsq
