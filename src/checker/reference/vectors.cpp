// Level 1's routines that are not sums of products.
#include <cblas.h>

#include <array>

#include "checker/reference/problem.hpp"

namespace plumbline::reference {
namespace {

double magnitude(Number value) { return std::abs(value.real()) + std::abs(value.imag()); }

std::vector<Number> vector_of(const Problem& problem) { return problem.read<Number>(problem.data(0)).values; }

/// `find` is an algorithm such as max_element. Positions count from 1.
template <class Find> void give_position(const Problem& problem, Find find) {
  const std::vector<Number> x = vector_of(problem);
  problem.set("result", x.empty() ? 0 : static_cast<double>(find(x, std::less{}, magnitude) - x.begin() + 1));
}

/// Replaces each pair (x, y) by its product with a 2 x 2 matrix, given by rows.
void transform_pairs(const Problem& problem, const std::array<Number, 4>& h) {
  Dense<Number> x = problem.read<Number>(problem.data(0));
  Dense<Number> y = problem.read<Number>(problem.data(1));
  for (Index i = 0; i < x.rows; ++i)
    std::tie(x(i), y(i)) = std::pair{h[0] * x(i) + h[1] * y(i), h[2] * x(i) + h[3] * y(i)};
  problem.write(&problem.data(0), x);
  problem.write(&problem.data(1), y);
}

}  // namespace

void run_norm(const Problem& problem) {
  const std::vector<Number> x = vector_of(problem);
  problem.set("result", x.empty() ? 0 : cblas_dznrm2(static_cast<int>(x.size()), x.data(), 1));
}

void run_absolute_sum(const Problem& problem) {
  double sum = 0;
  for (const Number value : vector_of(problem)) sum += magnitude(value);
  problem.set("result", sum);
}

void run_largest(const Problem& problem) { give_position(problem, std::ranges::max_element); }

void run_smallest(const Problem& problem) { give_position(problem, std::ranges::min_element); }

void run_swap(const Problem& problem) {
  const Dense<Number> x = problem.read<Number>(problem.data(0));
  problem.write(&problem.data(0), problem.read<Number>(problem.data(1)));
  problem.write(&problem.data(1), x);
}

void run_rotate(const Problem& problem) {
  const Number c = problem.scalar("c").real();
  const Number s = problem.scalar("s");
  transform_pairs(problem, {c, s, -std::conj(s), c});
}

void run_rotate_modified(const Problem& problem) {
  const Dense<double> p = problem.read<double>(*problem.call.find("param"));
  if (p(0) == -1) transform_pairs(problem, {p(1), p(3), p(2), p(4)});
  if (p(0) == 0) transform_pairs(problem, {1, p(3), p(2), 1});
  if (p(0) == 1) transform_pairs(problem, {p(1), 1, -1, p(4)});
}

void run_make_rotation(const Problem& problem) {
  const Number a = problem.scalar("a");
  const Number b = problem.scalar("b");
  if (!model::is_complex(problem.call.find("a")->element)) {
    std::array<double, 4> v{a.real(), b.real()};
    cblas_drotg(v.data(), &v[1], &v[2], &v[3]);
    for (std::size_t i = 0; const std::string_view name : {"a", "b", "c", "s"}) problem.set(name, v[i++]);
    return;
  }
  const double norm = std::hypot(std::abs(a), std::abs(b));
  const bool vanishes = a == Number{0};
  const Number phase = vanishes ? 1 : a / std::abs(a);
  problem.set("a", vanishes ? b : phase * norm);
  problem.set("c", vanishes ? 0 : std::abs(a) / norm);
  problem.set("s", vanishes ? 1 : phase * std::conj(b) / norm);
}

void run_make_modified_rotation(const Problem& problem) {
  std::array<double, 3> v{problem.scalar("d1").real(), problem.scalar("d2").real(), problem.scalar("x1").real()};
  Dense<double> parameters(5, 1);
  cblas_drotmg(v.data(), &v[1], &v[2], problem.scalar("y1").real(), parameters.data());
  for (std::size_t i = 0; const std::string_view name : {"d1", "d2", "x1"}) problem.set(name, v[i++]);
  problem.write(problem.call.find("param"), parameters);
}

}  // namespace plumbline::reference
