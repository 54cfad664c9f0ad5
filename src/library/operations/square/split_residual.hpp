// The residuals of many right-hand sides from two matrix products, in about 25 bits more than double precision.
//
// y is cut to its leading bits, which the correction restores. Their product with the leading bits of S comes out
// exactly, in any order of summing, and cancels most of b. The rest of S is so much smaller that the rounding of its
// product hardly counts (Ozaki, Ogita, Oishi and Rump, "Error-free transformations of matrix multiplication", 2012).
#pragma once

#include "library/backend/product.hpp"
#include "library/operations/square/scaled.hpp"

#include <cmath>

namespace plumbline::detail::square {

/// The leading bits of S. It gets more than y, since its rest is summed n times.
constexpr int matrix_bits = 27;

/// Those of y, which leave room for a sum of n products.
template <class W> int solution_bits(Index n) {
  const auto terms = static_cast<std::uint64_t>(backend::is_complex<W> ? 2 * n : n);
  return std::numeric_limits<double>::digits - matrix_bits - static_cast<int>(std::bit_width(terms - 1));
}

/// For backend::Precisions. Beyond its leading bits, a part of S is at most 2^(1 - bits).
template <class W> double split_epsilon(Index n, double norm) {
  const double rest = 2 * static_cast<double>(n) / norm * (backend::is_complex<W> ? 4 : 1);
  return std::ldexp(std::numeric_limits<double>::epsilon() * rest, -matrix_bits);
}

/// Cuts y, and sets r = b - s y. No part of s is above 4.
template <class W> void split_residual(Backend& backend, In<W> s, Out<W> y, In<W> b, Out<W> r) {
  const Buffer<double> maxima(backend, y.columns);
  backend::column_maxima<W>(backend, y, maxima.data());
  backend::keep_leading_bits<W>(backend, y, maxima.data(), solution_bits<W>(s.rows), y);

  const Form form{!s.column_major(), s.conjugated};
  const In<W> stored = Form{form.transposed, false}.of(s);
  const Temporary<W> part(backend, s.rows, s.rows);
  backend::keep_leading_bits<W>(backend, stored, nullptr, matrix_bits, part);
  backend::multiply<W>(backend, 1, form.of<W>(part), y, 0, r);
  backend::add<W>(backend, 1, b, -1, r, r);
  backend::add<W>(backend, 1, stored, -1, part, part);
  backend::multiply<W>(backend, -1, form.of<W>(part), y, 1, r);
}

}  // namespace plumbline::detail::square
