// The entry points of dense square solves. Everything behind them works in double precision.
#include "library/operations/square/solver.hpp"
#include "library/operations/storage.hpp"

namespace plumbline::detail {
namespace square {
namespace {

/// Up to this many real products, in the factorisation and in a pass over the right-hand sides, the host is done before
/// a GPU has worked through its launches. Cholesky needs fewer of those.
struct HostLimits {
  Index factor_products;
  Index side_products;
};
constexpr HostLimits general_on_host{170'000, 20'000};
constexpr HostLimits definite_on_host{50'000, 7'000};
/// What a right-hand side costs the host besides its products.
constexpr Index side_overhead = 200;

template <class T> using SolverOf = Solver<backend::Wide<T>>;

void check_matrix(const Checks& checks, const Argument& a) {
  if (a.footprint.rows != a.footprint.columns)
    checks.fail(ErrorCode::shape_mismatch, "A is {} x {}, but must be square; least_squares() takes any shape",
                a.footprint.rows, a.footprint.columns);
  checks.written(a);
}

void check_sides(const Checks& checks, const Argument& a, const Argument& b, const Argument& x) {
  checks.shape(b, a.footprint.rows, b.footprint.columns, "to have as many rows as A");
  checks.shape(x, b.footprint.rows, b.footprint.columns, "to match b");
  checks.same_device(a, b);
  checks.same_device(b, x);
  checks.written(b);
  checks.distinct_elements(x);
  checks.disjoint_or_same(b, x);
}

/// `a` in double precision: itself, or a copy in `room`.
template <class T>
In<backend::Wide<T>> widened(Backend& backend, In<T> a, Memory memory, Temporary<backend::Wide<T>>& room) {
  if constexpr (std::is_same_v<T, backend::Wide<T>>) {
    return a;
  } else {
    room = {backend, a.rows, a.columns, memory};
    if (!a.empty()) backend::widen<T>(backend, a, nullptr, nullptr, room);
    return room;
  }
}

template <class T>
std::shared_ptr<SolverOf<T>> make_solver(Backend& backend, In<T> a, Structure structure, Memory memory) {
  Temporary<backend::Wide<T>> room;
  const auto wide = widened(backend, a, memory, room);
  return std::make_shared<SolverOf<T>>(backend, wide, std::move(room), structure, Format::of<T>(), memory);
}

/// `owner` is the back end of the user's operands.
template <class T>
SolveInfo solve_with(const Checks& checks, Backend& owner, const SolverOf<T>& solver, Form form, In<T> b, Out<T> x) {
  Backend& backend = solver.backend();
  Temporary<backend::Wide<T>> room;
  const auto answer = solver.solve(checks, form, widened(backend, b, Memory::scratch, room));
  throw_pending_fault(owner);  // Solving has waited for earlier work.
  if (!x.empty()) backend::narrow<T>(backend, answer.x.column_range(0, x.columns), x);
  return answer.info;
}

template <class T> bool suits_host(Structure structure, Index n, Index sides) {
  const HostLimits most = structure == Structure::general ? general_on_host : definite_on_host;
  const Index products = n * n * (backend::is_complex<T> ? 4 : 1);
  return products <= 3 * most.factor_products / n && sides <= most.side_products / (products + side_overhead);
}

/// For operands on a GPU, through memory that it shares with the host.
template <class T>
SolveInfo solve_on_host(const Checks& checks, Backend& gpu, In<T> a, Structure structure, In<T> b, Out<T> x) {
  const Temporary<T> shared(gpu, a.rows, a.columns + b.columns, Memory::shared);
  const Out<T> matrix = shared.column_range(0, a.columns);
  const Out<T> sides = shared.column_range(a.columns, b.columns);
  assign<T>(gpu, matrix, a);
  assign<T>(gpu, sides, b);
  gpu.wait();
  Backend& cpu = backend::cpu_backend();
  const SolveInfo info =
      solve_with<T>(checks, gpu, *make_solver<T>(cpu, matrix, structure, Memory::scratch), {}, sides, sides);
  assign<T>(gpu, x, sides);
  return info;
}

}  // namespace
}  // namespace square

template <class T> Factored factor(const Dense<T>& a, Structure structure) {
  const Checks checks(structure == Structure::general ? "lu" : "cholesky");
  square::check_matrix(checks, {"A", a});
  if (a.rows == 0) return {nullptr, a.device};
  Backend& backend = a.device.backend();
  const auto solver = square::make_solver<T>(backend, strided(a), structure, backend::Memory::lasting);
  const Out<T> none{nullptr, a.rows, 0};
  return {solver, a.device, a.rows, square::solve_with<T>(checks, backend, *solver, {}, none, none).condition};
}

template <class T>
SolveInfo solve_square(const Dense<T>& a, Structure structure, const Dense<T>& b, const Dense<T>& x) {
  constexpr Checks checks("solve");
  square::check_matrix(checks, {"A", a});
  square::check_sides(checks, {"A", a}, {"b", b}, {"x", x});
  checks.disjoint({"A", a}, {"x", x});
  if (a.rows == 0) return {};
  Backend& backend = a.device.backend();
  const SolveInfo info =
      a.device.is_gpu() && square::suits_host<T>(structure, a.rows, b.columns)
          ? square::solve_on_host<T>(checks, backend, strided(a), structure, strided(b), strided(x))
          : square::solve_with<T>(checks, backend,
                                  *square::make_solver<T>(backend, strided(a), structure, backend::Memory::scratch), {},
                                  strided(b), strided(x));
  if (x.columns > 0) mark_written(x.storage.get());
  return info;
}

template <class T> SolveInfo solve_factored(const Factored& a, const Dense<T>& b, const Dense<T>& x) {
  constexpr Checks checks("solve");
  square::check_sides(checks, {"A", a.device, model::dense(nullptr, sizeof(T), a.order, a.order, 1, a.order)}, {"b", b},
                      {"x", x});
  if (a.order == 0) return {};
  const auto* solver = dynamic_cast<const square::SolverOf<T>*>(a.factorization.get());
  if (solver == nullptr)
    checks.fail(ErrorCode::invalid_argument, "the factors have been moved from; copy them instead, which is cheap");
  checks.not_lost("the factors", solver->is_lost());
  const SolveInfo info =
      square::solve_with<T>(checks, a.device.backend(), *solver, {a.transposed, a.conjugated}, strided(b), strided(x));
  if (x.columns > 0) mark_written(x.storage.get());
  return info;
}

#define PLUMBLINE_INSTANTIATE(T)                                                                 \
  template Factored factor(const Dense<T>&, Structure);                                          \
  template SolveInfo solve_square(const Dense<T>&, Structure, const Dense<T>&, const Dense<T>&); \
  template SolveInfo solve_factored(const Factored&, const Dense<T>&, const Dense<T>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
