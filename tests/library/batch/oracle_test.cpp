// Batches of hard systems in awkward layouts, each member judged against its exact solution.
#include "library/oracle/systems.hpp"
#include "library/support/placed.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

using oracle::Structure;

/// Tables in a flat array of NaN, with the three axes in any order, padded, and perhaps reversed.
struct Laid {
  Laid(Trial& trial, const std::vector<Table>& tables) : rows(tables[0].rows), columns(tables[0].columns) {
    std::array axes{std::pair{&strides.row, rows}, std::pair{&strides.column, columns},
                    std::pair{&strides.member, static_cast<Index>(tables.size())}};
    if (trial.one_in(2)) std::swap(axes[0], axes[1]);
    if (trial.one_in(4)) std::swap(axes[trial.between(0, 1)], axes[2]);
    Index reach = 1;
    for (const auto& [stride, extent] : axes) {
      reach += trial.among({0, 0, 1});
      *stride = trial.one_in(6) ? -reach : reach;
      if (*stride < 0) start += (extent - 1) * reach;
      reach *= extent;
    }
    trial.note("strides {}, {}, {}", strides.member, strides.row, strides.column);
    cells.assign(reach, not_a_number);
    for (Index m = 0; m < std::ssize(tables); ++m)
      for (Index j = 0; j < columns; ++j)
        for (Index i = 0; i < rows; ++i) at(m, i, j) = tables[m](i, j);
  }

  Value& at(Index m, Index i, Index j) {
    return cells[start + m * strides.member + i * strides.row + j * strides.column];
  }

  Index rows;
  Index columns;
  BatchStrides strides{};
  Index start = 0;
  std::vector<Value> cells;
};

struct Problems {
  Structure structure;
  Index count;
  Laid a;
  Laid b;
  bool as_adjoint;  // `a` holds the adjoints.
};

using Solver = std::vector<oracle::Outcome> (*)(Device, const Problems&);

template <class T> std::vector<oracle::Outcome> solve_all(Device device, const Problems& p) {
  const auto upload = [&](const Laid& laid) {
    std::vector<T> values(laid.cells.size());
    std::ranges::transform(laid.cells, values.begin(), narrow<T>);
    return Vector<T>(device, values);
  };
  const Vector<T> a_memory = upload(p.a);
  const Vector<T> b_memory = upload(p.b);
  BatchView<const T> a = view(device, a_memory.data() + p.a.start, p.count, p.a.rows, p.a.rows, p.a.strides);
  if (p.as_adjoint) a = adjoint(a);
  const auto b = view(device, b_memory.data() + p.b.start, p.count, p.b.rows, p.b.columns, p.b.strides);
  const BatchResult<T> result = [&] {
    constexpr BatchOptions marks{.on_failure = OnFailure::mark};
    if (p.structure == Structure::general) return solve(a, b, marks);
    if (p.structure == Structure::positive_definite) return solve(positive_definite(a), b, marks);
    return solve(p.structure == Structure::lower ? lower(a) : upper(a), b, marks);
  }();
  const std::vector<double> bounds = result.error_bounds.to_host();
  EXPECT_EQ(result.error_bound, std::ranges::max(bounds));
  std::vector<oracle::Outcome> outcomes;
  outcomes.reserve(p.count);
  const Batch<T> x(Device::cpu(), result.x);
  for (Index m = 0; m < p.count; ++m) outcomes.push_back({to_table(x[m]), bounds[m]});
  for (const BatchFailure& failure : result.failures) {
    oracle::Outcome& outcome = outcomes[failure.index];
    EXPECT_TRUE(std::isinf(outcome.bound));
    EXPECT_TRUE(identical(to_table(result.x[failure.index]), Table(p.b.rows, p.b.columns, not_a_number)));
    outcome = {std::nullopt, INFINITY, failure.code};
  }
  return outcomes;
}

/// What a kernel must not read holds NaN.
Table as_stored(const Table& a, Structure structure, bool as_adjoint) {
  Table stored(a.rows, a.rows);
  for (Index j = 0; j < a.rows; ++j)
    for (Index i = 0; i < a.rows; ++i) {
      const bool is_outside = (structure == Structure::lower && i < j) || (structure == Structure::upper && i > j);
      const Value value = is_outside ? not_a_number : a(i, j);
      (as_adjoint ? stored(j, i) : stored(i, j)) = as_adjoint ? std::conj(value) : value;
    }
  return stored;
}

/// Turns a lower triangle into an upper one. The oracle pivots, and would take some lower triangles for singular.
void reverse(oracle::System& system, oracle::Outcome& outcome) {
  std::ranges::reverse(system.a.cells);
  std::ranges::reverse(system.b.cells);
  if (outcome.x) std::ranges::reverse(outcome.x->cells);
}

void judge_batches(Device device, Precision precision, Solver solver, Structure kind) {
  constexpr Index count = 10;
  oracle::Judge judge(precision);
  sweep(6, [&](Trial& trial) {
    const Structure structure = kind == Structure::lower && trial.one_in(2) ? Structure::upper : kind;
    // Beyond 32, a GPU works in panels. The oracle's time grows with the cube.
    const Index order =
        trial.one_in(10) ? trial.between(33, trial.among({36, 50, 70})) : trial.size(trial.among({20, 32}));
    const oracle::SystemShape shape{structure, order, trial.among({1, 1, 1, 1, 3, 13})};
    const bool as_adjoint = trial.one_in(3);
    std::vector<oracle::System> systems;
    std::vector<Table> a;
    std::vector<Table> b;
    for (Index m = 0; m < count; ++m) {
      trial.note("member {}", m);
      systems.push_back(oracle::random_system(trial, precision, shape));
      a.push_back(as_stored(systems[m].a, structure, as_adjoint));
      b.push_back(systems[m].b);
    }
    std::vector<oracle::Outcome> outcomes = solver(device, {structure, count, {trial, a}, {trial, b}, as_adjoint});
    for (Index m = 0; m < count; ++m) {
      if (structure == Structure::lower) reverse(systems[m], outcomes[m]);
      trial.expect(judge(systems[m], outcomes[m]) << " in member " << m);
    }
  });
  EXPECT_TRUE(judge.is_tight());
}

SCALAR_TEST(BatchOracle, General) { judge_batches(device, precision_of<T>, solve_all<T>, Structure::general); }
SCALAR_TEST(BatchOracle, Definite) {
  judge_batches(device, precision_of<T>, solve_all<T>, Structure::positive_definite);
}
SCALAR_TEST(BatchOracle, Triangular) { judge_batches(device, precision_of<T>, solve_all<T>, Structure::lower); }

}  // namespace
}  // namespace plumbline::test
