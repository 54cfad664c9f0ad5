#include "library/operations/least_squares/truncation.hpp"

#include "library/operations/least_squares/range.hpp"

#include <algorithm>
#include <cmath>

namespace plumbline::detail::lstsq {
namespace {

/// What a column that depends on others still holds outside their span, in ulps.
constexpr double noise_ulps = 16;
/// A column is short beside another if it is shorter by this factor.
constexpr double much_shorter = 4;

std::vector<double> weighted(std::vector<double> lengths, const std::vector<double>& weights) {
  for (std::size_t j = 0; j < weights.size(); ++j) lengths[j] *= weights[j];
  return lengths;
}

/// The weights times a common factor that makes the longest column as long as it may be. Householder QR forms
/// short^2 / long, which must not underflow.
std::vector<double> raised(std::vector<double> weights, const std::vector<double>& lengths) {
  weights.resize(lengths.size(), 1);
  const int exponent = largest_weight_exponent - std::ilogb(std::ranges::max(weighted(lengths, weights)));
  // Nothing limits the weight of a column of zeros, and its element of x is 0.
  for (std::size_t j = 0; j < weights.size(); ++j) weights[j] = lengths[j] > 0 ? std::ldexp(weights[j], exponent) : 0;
  return weights;
}

bool are_uneven(const std::vector<double>& lengths) { return log_spread(lengths) > std::log2(much_shorter); }

}  // namespace

template <class W>
Truncation<W>::Truncation(const Problem<W>& problem, In<W> s, const Spectrum<W>& spectrum,
                          const std::vector<double>& lengths)
    : spectrum_(spectrum),
      lengths_(lengths),
      weights_(raised(problem.weights, lengths)),
      true_lengths_(weighted(lengths, weights_)),
      rotation_(Algebra<W>::host().copy(spectrum.left())),
      factors_(constraints(s, noise_ulps * std::min(problem.tolerance, problem.precision)),
               are_uneven(true_lengths_) ? Pivoting::columns : Pivoting::none) {}

/// Independent columns, as many as the rank, from the longest to the shortest. Long ones are preferred as far as the
/// noise in the singular vectors allows.
template <class W> Selection Truncation<W>::choose_basis(double noise) const {
  const double log_handicap = -std::log2(std::max(noise, epsilon) * spectrum_.cut().condition) / 2;
  const double power = std::clamp(log_handicap / log_spread(true_lengths_), 0.0, 1.0);
  const double longest = std::pow(std::ranges::max(true_lengths_), power);
  std::vector<double> preferences = true_lengths_;
  for (double& preference : preferences) preference = std::pow(preference, power) / longest;
  Temporary<W> candidates = Algebra<W>::host().matrix(spectrum_.rank, std::ssize(preferences));
  Algebra<W>::host().widen(spectrum_.right_adjoint(), nullptr, preferences.data(), candidates);

  std::vector<bool> chosen(preferences.size());
  const Householder<W> pivoted(std::move(candidates), Pivoting::columns);
  for (Index i = 0; i < spectrum_.rank; ++i) chosen[pivoted.order()[i]] = true;
  Selection basis = descending(true_lengths_);
  std::erase_if(basis, [&](Index j) { return !chosen[j]; });
  return basis;
}

/// (rotation^H S L)^H with its rows in the order of pivots, which this sets.
///
/// A long column that repeats others differs from them by rounding errors, which can outweigh a whole short column, and
/// the least norm would exploit that. So the rotation makes the matrix a staircase with the long columns first, in
/// which those errors stand alone at the foot of a column, and can be dropped.
template <class W> Temporary<W> Truncation<W>::constraints(In<W> s, double noise) {
  const Algebra<W> host = Algebra<W>::host();
  const Temporary<W> c = host.product(rotation_.adjoint(), s);
  if (are_uneven(true_lengths_)) {
    const Selection basis = choose_basis(noise);
    const Householder<W> stairs(host.copy(gather_rows<W>(c.transposed(), basis).transposed()), Pivoting::none);
    const Temporary<W> rotated = host.copy(rotation_.adjoint());
    stairs.rotate(c);
    stairs.rotate(rotated);
    host.assign(rotation_, rotated.adjoint());
    for (Index i = 0; i < c.rows; ++i) std::fill_n(&c(i, basis[i]) + 1, c.rows - i - 1, W{});
    for (Index j = 0; j < c.columns; ++j) {
      double foot = 0;
      for (Index i = c.rows - 1; i >= 0 && much_shorter * true_lengths_[basis[i]] < true_lengths_[j]; --i) {
        foot += std::norm(c(i, j));
        if (foot <= noise * noise) c(i, j) = 0;
      }
    }
  }
  host.widen(c, nullptr, true_lengths_.data(), c);
  row_order_ = pivot_order<W>(c.adjoint());
  return gather_rows<W>(c.adjoint(), row_order_);
}

template <class W> Temporary<W> Truncation<W>::solve(In<W> b) const {
  const Algebra<W> host = Algebra<W>::host();
  Temporary<W> x = scatter_rows<W>(factors_.solve_adjoint(host.product(rotation_.adjoint(), b)), row_order_);
  host.widen(x, weights_.data(), nullptr, x);
  return x;
}

template <class W> PseudoInverse<W> Truncation<W>::invert(Algebra<W> owner, In<W> b) const {
  const In<W> vectors = spectrum_.right_adjoint();
  const Temporary<W> left = Algebra<W>::host().matrix(vectors.rows, vectors.columns);
  Algebra<W>::host().widen(vectors, reciprocals(spectrum_.values).data(), reciprocals(lengths_).data(), left);
  return {owner.from_host(solve(b)), owner.from_host(left), owner.from_host(solve(spectrum_.left()))};
}

template class Truncation<double>;
template class Truncation<std::complex<double>>;

}  // namespace plumbline::detail::lstsq
