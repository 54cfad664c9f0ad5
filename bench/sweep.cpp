// Random problems, to find the shapes and options where the library falls behind the vendor.
#include "problem.hpp"
#include "random.hpp"

#include <fmt/core.h>

#include <cmath>

namespace plumbline::bench {
namespace {

/// Draws problems of up to `elements` elements and about `work` multiplications.
class Generator : public Random {
 public:
  Generator(std::uint64_t seed, Index elements, Index work) : Random(seed), elements_(elements), work_(work) {}

  LeastSquares least_squares() {
    const Index columns = size(2, static_cast<Index>(std::cbrt(work_ / 4)));
    // Tall enough that the solution is well determined in single precision.
    const Index rows =
        size(columns + columns / 2, std::min({elements_ / columns, work_ / (columns * columns), elements_ / 16}));
    const Index sides = one_in(2) ? 1 : size(1, std::min<Index>(64, elements_ / rows));
    return {rows, columns, sides, 0, one_in(3) ? Order::row_major : Order::column_major};
  }

  Solve solve() {
    const Index order = size(4, static_cast<Index>(std::sqrt(elements_)));
    const Index sides = one_in(5) ? 1 : size(1, std::min(elements_ / order, work_ / (order * order)));
    return {order,
            sides,
            among({Triangle::lower, Triangle::upper}),
            op(),
            among({Side::left, Side::right}),
            one_in(5) ? Diagonal::unit : Diagonal::stored};
  }

  BandProduct band() {
    const Index diagonals = size(1, 2000);
    const auto lower = among<Index>({0, diagonals / 2, diagonals / 2, diagonals - 1, below(diagonals)});
    // cuBLAS takes time quadratic in the order.
    const Index order = size(std::max<Index>(diagonals, 64), std::min<Index>(elements_ / diagonals, 1 << 18));
    return {order, {lower, diagonals - 1 - lower}, op(), one_in(3)};
  }

  Transpose transpose() {
    const Index area = size(1 << 12, elements_);
    const Index shorter = size(1, static_cast<Index>(std::sqrt(area)));
    const Index rows = one_in(2) ? shorter : area / shorter;
    return {rows, area / rows, one_in(3) ? Transpose::Form::sum : Transpose::Form::copy,
            among({Op::none, Op::transpose, Op::transpose, Op::adjoint})};
  }

  SparseProduct sparse() {
    using enum SparseProduct::Pattern;
    const Index entries = size(1 << 14, elements_ / 2);
    SparseProduct product{among({five_point, twenty_seven_point, power_law, scattered, banded}), entries / 16};
    if (product.pattern == five_point) product.size = static_cast<Index>(std::sqrt(entries / 5));
    if (product.pattern == twenty_seven_point) product.size = static_cast<Index>(std::cbrt(entries / 27));
    if (product.pattern == scattered || product.pattern == banded) {
      product.length = size(1, static_cast<Index>(std::sqrt(entries)) / 2);
      product.size = entries / product.length;
    }
    product.op = one_in(4) ? op() : Op::none;
    product.wide = one_in(4);
    return product;
  }

 private:
  /// Spread evenly over the magnitudes, and sometimes a power of two.
  Index size(Index least, Index most) {
    most = std::max(least, most);
    const double exponent = std::lerp(std::log2(least), std::log2(most + 1), uniform());
    return std::clamp(static_cast<Index>(std::exp2(one_in(4) ? std::round(exponent) : exponent)), least, most);
  }

  Op op() { return among({Op::none, Op::none, Op::transpose, Op::adjoint}); }

  Index elements_;
  Index work_;
};

}  // namespace

Problem sweep_point(std::uint64_t seed, int index, bool on_gpu) {
  Generator draw((seed << 32) + index, Index{1} << (on_gpu ? 26 : 22), Index{1} << (on_gpu ? 36 : 28));
  const auto point = [&](const char* operation, const auto& shape) {
    return Problem{fmt::format("{}-{}", operation, index),
                   shape,
                   {Target::Against::vendor, 0.9},
                   draw.among({Type::real32, Type::real64, Type::complex32, Type::complex64}),
                   draw.among<Index>({0, 0, 0, 1, 3, 8})};
  };
  switch (index % 6) {
    case 0:
      return point("lstsq", draw.least_squares());
    case 1:
      return point("band", draw.band());
    case 2:
      return point("transpose", draw.transpose());
    case 3:
      return point("csr", draw.sparse());
    default:  // The solve has the most options.
      return point("solve", draw.solve());
  }
}

}  // namespace plumbline::bench
