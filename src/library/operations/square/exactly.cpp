#include "library/operations/square/exactly.hpp"

#include "library/cpu/parallel.hpp"
#include "library/operations/least_squares/multiprecision/numbers.hpp"

#include <cmath>

namespace plumbline::detail::square {
namespace {

namespace mp = lstsq::multiprecision;

/// More than the exponents of the matrix, of b and of the scales can span together. GMP works only on the bits in use.
constexpr mp::Bits sum_bits = 1 << 15;
/// Enough for a product of two doubles.
constexpr mp::Bits product_bits = 192;
/// The elements that a plain loop handles in the time of one product and sum in GMP.
constexpr Index product_cost = 64;

void shift_left(mp::Number& value, long bits) {
  if (bits >= 0) value <<= bits;
  if (bits < 0) value >>= -bits;
}

/// Complex vectors are kept as real ones, with the two parts of an element side by side.
template <class W> class ExactRefinement {
 public:
  ExactRefinement(const Scaled<W>& scaled, Form form, In<W> a, const std::vector<W>& b)
      : scaled_(scaled), form_(form), a_(a), exponents_(scaled.exponents()) {
    for (Index k = 0; k < count_; ++k) residual_[k] = reinterpret_cast<const double*>(b.data())[k];
  }

  /// Adds a correction to x, and returns its norm in the scaled unknowns.
  long double step() {
    long top = std::numeric_limits<int>::min();
    std::vector<long> powers(count_);
    std::vector<W> values(a_.rows);
    auto* const parts_of = reinterpret_cast<double*>(values.data());
    for (Index k = 0; k < count_; ++k) {
      parts_of[k] = mpf_get_d_2exp(&powers[k], residual_[k].get_mpf_t());
      powers[k] -= row_exponent(k / parts);
      if (parts_of[k] != 0) top = std::max(top, powers[k]);
    }
    if (top == std::numeric_limits<int>::min()) return 0;
    for (Index k = 0; k < count_; ++k) parts_of[k] = std::scalbln(parts_of[k], powers[k] - top);

    const Buffer<W> sides(scaled_.backend(), values);
    const Temporary<W> solution(scaled_.backend(), a_.rows, 1);
    scaled_.solve(form_, In<W>::packed(sides.data(), a_.rows, 1), solution);
    scaled_.backend().download(values.data(), solution.data, values.size() * sizeof(W));

    mp::Numbers correction = mp::zeros(count_, product_bits);
    double norm = 0;
    for (Index k = 0; k < count_; ++k) {
      if (!std::isfinite(parts_of[k])) return INFINITY;
      norm = std::max(norm, std::abs(parts_of[k]));
      correction[k] = parts_of[k];
      shift_left(correction[k], top - column_exponent(k / parts));
      x_[k] += correction[k];
    }
    subtract_product(correction);
    return std::scalbln(static_cast<long double>(norm), top);
  }

  [[nodiscard]] ExactSolution<W> solution(long double scaled_error) const {
    ExactSolution<W> result{std::vector<W>(a_.rows), 0, 0};
    int least = column_exponent(0);
    for (Index k = 0; k < count_; ++k) {
      const long double value = mp::rounded(x_[k]);
      reinterpret_cast<double*>(result.x.data())[k] = static_cast<double>(value);
      result.size = std::max(result.size, std::abs(value));
      least = std::min(least, column_exponent(k / parts));
    }
    result.error = static_cast<double>(std::ldexp(scaled_error, -least) / result.size);
    return result;
  }

 private:
  static constexpr Index parts = backend::is_complex<W> ? 2 : 1;

  [[nodiscard]] int row_exponent(Index i) const { return exponents_[form_.transposed ? a_.rows + i : i]; }
  [[nodiscard]] int column_exponent(Index j) const { return exponents_[form_.transposed ? j : a_.rows + j]; }

  void subtract_product(const mp::Numbers& d) {
    backend::cpu::parallel_ranges(
        count_, backend::cpu::items_per_piece(count_ * product_cost), [&](Index first, Index last) {
          mp::Number product(0, product_bits);
          for (Index k = first; k < last; ++k) {
            for (Index l = 0; l < count_; ++l) {
              const W stored = a_(k / parts, l / parts);
              const W element = a_.conjugated ? backend::conjugate(stored) : stored;
              const double term =
                  k % parts == l % parts ? std::real(element) : std::imag(element) * (k % parts - l % parts);
              if (term == 0) continue;
              product = term;
              residual_[k] -= product *= d[l];
            }
          }
        });
  }

  const Scaled<W>& scaled_;
  Form form_;
  In<W> a_;
  std::vector<int> exponents_;
  Index count_ = parts * a_.rows;
  mp::Numbers residual_ = mp::zeros(count_, sum_bits);
  mp::Numbers x_ = mp::zeros(count_, sum_bits);
};

}  // namespace

template <class W>
ExactSolution<W> refine_exactly(const Scaled<W>& scaled, Form form, In<W> a, const std::vector<W>& b, double rate) {
  using Rule = backend::Refinement;
  ExactRefinement<W> refinement(scaled, form, a, b);
  // Each step gains at least two bits or is the last, and x is not 0, so the loop ends.
  for (long double previous = INFINITY;;) {
    const long double correction = refinement.step();
    rate = std::max(rate, static_cast<double>(Rule::observed_margin * correction / previous));
    if (!std::isfinite(correction) || rate > Rule::slowest_rate) return {{}, 0, INFINITY};
    ExactSolution<W> solution = refinement.solution(correction * rate / (1 - rate));
    if (solution.error <= std::numeric_limits<double>::epsilon()) return solution;
    if (correction == 0) return {{}, 0, INFINITY};
    previous = correction;
  }
}

#define PLUMBLINE_INSTANTIATE(W) \
  template ExactSolution<W> refine_exactly(const Scaled<W>&, Form, In<W>, const std::vector<W>&, double);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::square
