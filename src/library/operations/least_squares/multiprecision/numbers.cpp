#include "library/operations/least_squares/multiprecision/numbers.hpp"

#include "library/cpu/parallel.hpp"

#include <bit>
#include <cmath>
#include <cstdint>

namespace plumbline::detail::lstsq::multiprecision {
namespace {

__extension__ using Sum = __int128;

/// A double as whole * 2^(exponent - bias).
struct Parts {
  static constexpr int bias = 1075;
  static constexpr int exponents = 2048;

  explicit Parts(double value) {
    const auto bits = std::bit_cast<std::int64_t>(value);
    const int stored = static_cast<int>(bits >> 52) & (exponents - 1);
    const std::int64_t size = (bits & ((std::int64_t{1} << 52) - 1)) | std::int64_t{stored != 0} << 52;
    const std::int64_t sign = bits >> 63;
    whole = (size ^ sign) - sign;
    exponent = std::max(stored, 1);
  }

  std::int64_t whole;
  int exponent;
};

/// Products of equal exponent gather in one machine integer, so that GMP works once for each exponent, not each term.
class ExactDot {
 public:
  Number operator()(const double* x, const double* weights, const double* y, Index count) {
    // A product has 107 bits at most, and a Sum 127.
    constexpr Index most_terms = Index{1} << 20;
    total_ = 0;
    for (Index first = 0; first < count; first += most_terms)
      add(x + first, weights != nullptr ? weights + first : nullptr, y + first, std::min(most_terms, count - first));
    if (total_ == 0) return {0, 1};
    const Bits trailing_zeros = mpz_scan1(total_.get_mpz_t(), 0);
    total_ >>= trailing_zeros;
    Number result(total_, mpz_sizeinbase(total_.get_mpz_t(), 2) + 2 * GMP_NUMB_BITS);  // Shifts can take two limbs.
    result <<= trailing_zeros;
    result >>= 2 * Parts::bias + (weights != nullptr ? weight_bits : 0);
    return result;
  }

 private:
  /// A weight times 2^this is a whole number.
  static constexpr int weight_bits = 54;

  void add(const double* x, const double* weights, const double* y, Index count) {
    int lowest = 2 * Parts::exponents;
    int highest = 0;
    for (Index i = 0; i < count; ++i) {
      const Parts left(x[i]);
      const Parts right(y[i]);
      if (left.whole == 0 || right.whole == 0) continue;
      const int exponent = left.exponent + right.exponent;
      if (weights == nullptr) {
        sums_[exponent] += Sum{left.whole} * right.whole;
      } else {
        constexpr std::int64_t unit = std::int64_t{1} << weight_bits;
        const Sum weighted = Sum{left.whole} * static_cast<std::int64_t>(weights[i] * unit);
        sums_[exponent] += (weighted & (unit - 1)) * right.whole;
        sums_[exponent + weight_bits] += (weighted >> weight_bits) * right.whole;
      }
      lowest = std::min(lowest, exponent);
      highest = std::max(highest, exponent);
    }
    if (weights != nullptr) highest += weight_bits;
    for (int exponent = lowest; exponent <= highest; ++exponent) {
      const Sum sum = std::exchange(sums_[exponent], 0);
      if (sum == 0) continue;
      term_ = static_cast<std::int64_t>(sum >> 64);
      term_ <<= 64;
      term_ += static_cast<std::uint64_t>(sum);
      term_ <<= exponent;
      total_ += term_;
    }
  }

  std::vector<Sum> sums_ = std::vector<Sum>(2 * Parts::exponents + weight_bits);
  mpz_class term_;
  mpz_class total_;
};

/// Line j holds the products of b's column j with the first length(j) columns of a.
template <class Length>
std::vector<Numbers> products(backend::In<double> a, const double* weights, backend::In<double> b,
                              const Length& length) {
  std::vector<Numbers> lines(b.columns);
  const Index step = backend::cpu::items_per_piece(a.rows * a.columns);
  backend::cpu::parallel_ranges(b.columns, step, [&](Index first, Index last) {
    ExactDot dot;
    for (Index j = first; j < last; ++j) {
      lines[j].reserve(length(j));
      for (Index i = 0; i < length(j); ++i) lines[j].push_back(dot(&a(0, i), weights, &b(0, j), a.rows));
    }
  });
  return lines;
}

}  // namespace

Numbers zeros(Index count, Bits bits) {
  Numbers numbers(count, Number(0, bits));
  return numbers;
}

long double rounded(const Number& value) {
  long exponent = 0;
  const double high = mpf_get_d_2exp(&exponent, value.get_mpf_t());
  Number rest = value;
  if (exponent > 0) {
    rest >>= exponent;
  } else {
    rest <<= -exponent;
  }
  rest -= high;
  return std::scalbln(static_cast<long double>(high) + rest.get_d(), exponent);
}

double log2(const Number& value) {
  if (value <= 0) return -std::numeric_limits<double>::infinity();
  long exponent = 0;
  const double fraction = mpf_get_d_2exp(&exponent, value.get_mpf_t());
  return std::log2(fraction) + static_cast<double>(exponent);
}

void subtract_products(Number& sum, const Numbers& x, const Numbers& y, Index count) {
  Number product(0, sum.get_prec());
  for (Index i = 0; i < count; ++i) {
    if (sgn(x[i]) == 0 || sgn(y[i]) == 0) continue;
    product = x[i] * y[i];
    sum -= product;
  }
}

void add_multiple(Numbers& y, const Number& scale, const Numbers& x) {
  if (sgn(scale) == 0 || x.empty()) return;
  Number product(0, y.front().get_prec());
  for (std::size_t i = 0; i < std::min(x.size(), y.size()); ++i) {
    product = scale * x[i];
    y[i] += product;
  }
}

Symmetric exact_gram(backend::In<double> a, const double* weights) {
  return products(a, weights, a, [](Index j) { return j + 1; });
}

std::vector<Numbers> exact_products(backend::In<double> a, const double* weights, backend::In<double> b) {
  return products(a, weights, b, [&](Index) { return a.columns; });
}

}  // namespace plumbline::detail::lstsq::multiprecision
