#include "library/operations/least_squares/multiprecision/normal_equations.hpp"

#include "library/cpu/parallel.hpp"
#include "library/operations/least_squares/multiprecision/ldl.hpp"

#include <cmath>

namespace plumbline::detail::lstsq::multiprecision {
namespace {

/// Those of a double, with room for the sizes of the matrix and for the growth of L.
constexpr int result_bits = 128;
/// A column that lies in the span of others to within 2^-this of the lightest row depends on them exactly. This is
/// also the least tolerance that there is.
constexpr int dependence_bits = 100;
/// An error of 2^-this of the largest element is lost in rounding to long double.
constexpr int negligible_bits = 62;
/// Each doubles the bits. Only a solution that is exactly 0, and so never agrees with itself, takes more than one.
constexpr int most_retries = 3;

using Reals = std::vector<long double>;

long double largest(const Reals& x) {
  return std::abs(std::ranges::max(x, {}, [](long double value) { return std::abs(value); }));
}

class NormalEquations {
 public:
  explicit NormalEquations(const RealProblem& problem)
      : problem_(problem),
        gram_(exact_gram(problem.t, problem.wide ? nullptr : problem.weights)),
        floors_(problem.t.columns) {
    const int lightest = std::ranges::min(problem.scaling.rows);
    for (Index j = 0; j < problem.t.columns; ++j)
      floors_[j] = 2.0 * (lightest + problem.scaling.columns[j] - dependence_bits);
    if (!problem.wide) {
      sides_ = exact_products(problem.t, problem.weights, problem.b);
      return;
    }
    sides_.resize(problem.b.columns);
    for (Index j = 0; j < problem.b.columns; ++j)
      for (Index i = 0; i < problem.b.rows; ++i) sides_[j].emplace_back(problem.b(i, j), result_bits);
  }

  /// Its errors count only the rounding to long double.
  [[nodiscard]] RealSolution solve(Bits bits) const {
    const Ldl outer(gram_, floors_, problem_.rank, bits);
    // L^+ = (L^T L)^-1 L^T. At full rank it is B^-1.
    std::optional<Ldl> inner;
    if (outer.rank() < problem_.t.columns)
      inner.emplace(outer.gram(problem_.wide ? problem_.weights : nullptr),
                    std::vector<double>(outer.rank(), -static_cast<double>(bits)), outer.rank(), bits);

    // L^+T w, for a tall A.
    const auto to_x = [&](const Numbers& w) {
      Reals x;
      for (const Number& element : inner ? outer.times(inner->solve(w)) : outer.backward(w))
        x.push_back(rounded(element));
      return x;
    };

    RealSolution solution{std::vector<Reals>(sides_.size()), Reals(sides_.size()), outer.rank(), outer.is_exact()};
    backend::cpu::parallel_for(std::ssize(sides_), [&](Index j) {
      const Numbers& side = sides_[j];
      if (problem_.wide) {
        const Numbers w = inner ? inner->solve(outer.transposed_times(weighted(side, bits))) : outer.forward(side);
        solution.x[j] = times_t(outer.backward(outer.divide(w)), bits);
      } else {
        solution.x[j] = to_x(outer.divide(outer.forward(side)));
      }
      const bool broke_down = inner && inner->rank() < outer.rank();
      solution.errors[j] = broke_down ? infinity : std::ldexp(largest(solution.x[j]), -negligible_bits);
    });
    solution.root.resize(problem_.wants_root ? outer.rank() : 0);
    backend::cpu::parallel_for(std::ssize(solution.root),
                               [&](Index k) { solution.root[k] = to_x(outer.inverse_root(k)); });
    return solution;
  }

 private:
  [[nodiscard]] Numbers weighted(const Numbers& side, Bits bits) const {
    if (problem_.weights == nullptr) return side;
    Numbers product;
    for (std::size_t i = 0; i < side.size(); ++i) product.emplace_back(side[i] * problem_.weights[i], bits);
    return product;
  }

  [[nodiscard]] Reals times_t(const Numbers& y, Bits bits) const {
    const In<double> t = problem_.t;
    Reals x(t.rows);
    backend::cpu::parallel_ranges(t.rows, backend::cpu::items_per_piece(t.columns), [&](Index first, Index last) {
      Numbers row = zeros(t.columns, result_bits);
      for (Index i = first; i < last; ++i) {
        for (Index j = 0; j < t.columns; ++j) row[j] = -t(i, j);
        Number sum(0, bits);
        subtract_products(sum, row, y, t.columns);
        x[i] = rounded(sum);
      }
    });
    return x;
  }

  const RealProblem& problem_;
  Symmetric gram_;
  std::vector<double> floors_;
  std::vector<Numbers> sides_;  // T^T b, or b if A is wide.
};

}  // namespace

RealSolution solve(const RealProblem& problem) {
  // The normal equations square the condition, to which the weights of T's rows add. Its columns' scales matter once
  // for the way back to x, and twice more in L^T L.
  const bool plain = problem.rank == problem.t.columns && problem.condition < infinity;
  const int resolution = plain ? std::ilogb(problem.condition) + 1 : dependence_bits;
  Bits bits =
      result_bits + 2 * (resolution + spread(problem.scaling.rows)) + (plain ? 1 : 3) * spread(problem.scaling.columns);
  // GMP ends the process when memory runs out, so the two triangles are asked for here first.
  const Index triangle_bytes = problem.t.columns * problem.t.columns * (sizeof(Number) + bits / 8);
  (void)Buffer<std::byte>(backend::cpu_backend(), triangle_bytes);

  const NormalEquations equations(problem);
  RealSolution solution = equations.solve(bits);
  if (plain && solution.rank == problem.rank) return solution;

  // Otherwise nothing bounds the growth in L beforehand, so a solution with more bits has to agree.
  for (int retry = 0;; ++retry) {
    bits += retry == 0 ? result_bits : bits;
    const RealSolution coarse = std::exchange(solution, equations.solve(bits));
    bool agrees = true;
    for (std::size_t j = 0; j < solution.x.size(); ++j) {
      Reals difference = solution.x[j];
      std::ranges::transform(difference, coarse.x[j], difference.begin(), std::minus());
      agrees = agrees && largest(difference) <= solution.errors[j] && solution.errors[j] < infinity;
      solution.errors[j] += largest(difference);
    }
    if (agrees || retry == most_retries) return solution;
  }
}

}  // namespace plumbline::detail::lstsq::multiprecision
