// The bound of a dense solve against exact solutions.
#include "library/oracle/systems.hpp"
#include "library/support/placed.hpp"

namespace plumbline::test {
namespace {

using oracle::Structure;

/// One of the ways to solve the system, with every operand in a random layout.
template <class T> oracle::Outcome solve_somehow(Trial& trial, Device device, const oracle::System& system) {
  const Placed<T> a(device, system.a, Placement::input(trial, "A"));
  const Placed<T> b(device, system.b, Placement::input(trial, "b"));
  const Placed<T> x(device, Table(system.b.rows, system.b.columns, not_a_number), Placement::output(trial, "x"));
  const Index way = trial.between(0, 5);
  trial.note("way {}", way);
  const auto factor = [&](const MatrixView<const T>& matrix) {
    return system.hermitian ? cholesky(matrix) : lu(matrix);
  };
  const auto run = [&] {
    if (way == 0) return solve(factor(a.in()), b.in(), x.out());
    // These factor the transpose, whose scaling is not that of the matrix, so a refusal says nothing.
    try {
      if (way == 1) return solve(transposed(factor(transposed(a.in()))), b.in(), x.out());
      if (way == 2) return solve(adjoint(factor(adjoint(a.in()))), b.in(), x.out());
    } catch (const Error& error) {
      trial.note("then {}", error.what());
    }
    return system.hermitian ? solve(positive_definite(a.in()), b.in(), x.out()) : solve(a.in(), b.in(), x.out());
  };
  return oracle::attempt([&] {
    const double bound = run().error_bound;
    trial.expect(identical(a.read(trial), system.a));
    return oracle::Outcome{x.read(trial), bound};
  });
}

template <class T> void judge_systems(Device device, int count, std::initializer_list<Structure> structures) {
  oracle::Judge judge(precision_of<T>);
  sweep(count, [&](Trial& trial) {
    const Index n = trial.size(trial.one_in(10) ? 90 / (precision_of<T>.complex ? 2 : 1) : 20);
    const oracle::System system = oracle::random_system(
        trial, precision_of<T>, {trial.among(structures), n, trial.size(3), trial.size(3), trial.size(3)});
    trial.expect(judge(system, solve_somehow<T>(trial, device, system)));
  });
  EXPECT_TRUE(judge.is_tight());
}

SCALAR_TEST(SquareBound, General) { judge_systems<T>(device, 100, {Structure::general}); }
SCALAR_TEST(SquareBound, PositiveDefinite) { judge_systems<T>(device, 100, {Structure::positive_definite}); }
SCALAR_TEST(SquareBound, TrianglesAndBands) {
  judge_systems<T>(device, 50, {Structure::lower, Structure::upper, Structure::banded});
}

/// So many right-hand sides get cheaper residuals. They are copies of a few, whose exact solutions are affordable.
SCALAR_TEST(SquareBound, ManySides) {
  oracle::Judge judge(precision_of<T>);
  sweep(3, [&](Trial& trial) {
    const Index n = trial.between(40, 56);
    const oracle::System system = oracle::random_system(
        trial, precision_of<T>, {trial.among({Structure::general, Structure::positive_definite}), n, 2});
    oracle::System repeated{system.a, Table(n, (1 << 23) / (n * n) + 1), system.hermitian};
    for (std::size_t k = 0; k < repeated.b.cells.size(); ++k) repeated.b.cells[k] = system.b.cells[k % (2 * n)];
    oracle::Outcome outcome = solve_somehow<T>(trial, device, repeated);
    if (outcome.x) {
      outcome.x->columns = 2;
      outcome.x->cells.resize(2 * n);
    }
    trial.expect(judge(system, outcome));
  });
}

}  // namespace
}  // namespace plumbline::test
