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
    SparseProduct product = pattern(size(1 << 14, elements_ / 2));
    product.op = one_in(4) ? op() : Op::none;
    product.wide = one_in(4);
    return product;
  }

  SparseColumns sparse_columns() {
    const Index columns = size(2, 128);
    return {pattern(size(1 << 14, elements_ / std::max<Index>(columns, 8))), columns,
            among({Order::row_major, Order::column_major})};
  }

  ConjugateGradient conjugate_gradient() {
    using enum SparseProduct::Pattern;
    const double rows = size(1 << 8, elements_ >> 8);
    if (one_in(2)) return {{five_point, static_cast<Index>(std::sqrt(rows))}};
    return {{among({seven_point, twenty_seven_point}), static_cast<Index>(std::cbrt(rows))}};
  }

  SquareSolve square(bool is_definite) {
    const Index order = size(4, static_cast<Index>(std::cbrt(work_)));
    return {order, sides(order), is_definite};
  }

  BandSolve tridiagonal() {
    const Index count = sides(16);
    return {size(64, elements_ / (8 * count)), {1, 1}, count, one_in(2)};
  }

  BandSolve band_solve() {
    const Bandwidths band{size(1, 64), size(2, 64)};
    const Index count = sides(16);
    // The vendor's way runs on one core of the host.
    return {size(1 << 12, (work_ >> 10) / ((band.lower + count + 4) * (band.lower + band.upper + 4))), band, count,
            one_in(2)};
  }

  BatchSolve batch() {
    using enum BatchSolve::Kind;
    const Index order = size(2, 128);
    const BatchSolve::Kind kind = among({general, general, positive_definite, triangular});
    const Index count = sides(16);
    return {kind, members(order * (order + count)), order, count};
  }

  BatchFit batch_fit() {
    const Index columns = size(1, 64);
    const Index rows = size(2 * columns + 2, 1024);
    return {members(rows * (columns + 1)), {rows, columns, sides(4)}};
  }

 private:
  SparseProduct pattern(Index entries) {
    using enum SparseProduct::Pattern;
    SparseProduct product{among({five_point, twenty_seven_point, power_law, scattered, banded}), entries / 16};
    if (product.pattern == five_point) product.size = static_cast<Index>(std::sqrt(entries / 5));
    if (product.pattern == twenty_seven_point) product.size = static_cast<Index>(std::cbrt(entries / 27));
    if (product.pattern == scattered || product.pattern == banded) {
      product.length = size(1, static_cast<Index>(std::sqrt(entries)) / 2);
      product.size = entries / product.length;
    }
    return product;
  }

  Index sides(Index most) { return one_in(3) ? size(1, most) : 1; }
  Index members(Index elements_each) {
    return size(std::min<Index>(64, elements_ >> 18), (elements_ >> 2) / elements_each);
  }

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

Operation one_of_five(Generator& draw, int index) {
  switch (index % 6) {
    case 0:
      return draw.least_squares();
    case 1:
      return draw.band();
    case 2:
      return draw.transpose();
    case 3:
      return draw.sparse();
    default:  // The solve has the most options.
      return draw.solve();
  }
}

Operation whole_solve(Generator& draw, int index) {
  switch (index % 10) {
    case 0:
      return draw.square(false);
    case 1:
      return draw.square(true);
    case 2:
      return draw.tridiagonal();
    case 3:
      return draw.band_solve();
    case 4:
      return draw.conjugate_gradient();
    case 5:
      return draw.sparse_columns();
    case 6:
      return draw.batch_fit();
    default:  // There are three kinds.
      return draw.batch();
  }
}

}  // namespace

Problem sweep_point(Sweep sweep, std::uint64_t seed, int index, bool on_gpu) {
  Generator draw((seed << 32) + index, Index{1} << (on_gpu ? 26 : 22), Index{1} << (on_gpu ? 36 : 28));
  const Operation operation = sweep == Sweep::whole_solves ? whole_solve(draw, index) : one_of_five(draw, index);
  const Type type = draw.among({Type::real32, Type::real64, Type::complex32, Type::complex64});
  auto padding = draw.among<Index>({0, 0, 0, 1, 3, 8});
  // cusparseSpMM can fault on a misaligned address if rows of an even length lie an odd distance apart.
  if (const auto* product = std::get_if<SparseColumns>(&operation); product && product->order == Order::row_major)
    padding -= padding % 4;
  return {fmt::format("{}-{}", name_of(operation), index), operation, {Target::Against::vendor, 0.9}, type, padding};
}

}  // namespace plumbline::bench
