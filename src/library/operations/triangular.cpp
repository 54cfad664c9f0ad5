// Triangular solve. The kernels solve from the left only: X T = B is T^T X^T = B^T.
#include "library/operations/triangular.hpp"

#include "library/backend/elementwise.hpp"
#include "library/backend/triangular.hpp"
#include "library/operations/checks.hpp"
#include "library/operations/diagonals.hpp"
#include "library/operations/storage.hpp"

namespace plumbline::detail {
namespace {

void check_square(const Checks& checks, const Argument& t) {
  if (t.footprint.rows != t.footprint.columns)
    checks.fail(ErrorCode::shape_mismatch, "{} is {} x {}, but must be square; take a block(), or use least_squares()",
                t.name, t.footprint.rows, t.footprint.columns);
}

/// `by_rows`: the rows of b are the right-hand sides.
void check_solve(const Argument& t, const Argument& b, const Argument& x, bool by_rows, bool reads_inputs) {
  constexpr Checks checks("solve");
  check_square(checks, t);
  const Index n = t.footprint.rows;
  const Index rows = by_rows ? b.footprint.rows : n;
  const Index columns = by_rows ? n : b.footprint.columns;
  checks.shape(b, rows, columns, by_rows ? "to have as many columns as T" : "to have as many rows as T");
  checks.shape(x, rows, columns, "to match b");
  checks.same_device(t, b);
  checks.same_device(b, x);
  checks.distinct_elements(x);
  if (!reads_inputs) return;
  checks.written(t);
  checks.written(b);
  checks.disjoint(t, x);
  checks.disjoint_or_same(b, x);
}

}  // namespace

template <class T> Triangle find_triangle(const Dense<T>& a) {
  constexpr Checks checks("triangular");
  check_square(checks, {"a", a});
  checks.written({"a", a});
  const backend::Reach found = reach(a);
  if (found.below > 0 && found.above > 0)
    checks.fail(
        ErrorCode::invalid_structure,
        "a is not triangular: a{} below the diagonal and a{} above it are not 0; choose a side with lower(a) or "
        "upper(a)",
        first_non_zero(a, -found.below), first_non_zero(a, found.above));
  return found.above > 0 ? Triangle::upper : Triangle::lower;
}

template <class T>
void solve_reporting(Reporting reporting, const TriangularView<T>& t, const Dense<T>& b, const Dense<T>& x, int rank,
                     const SolveOptions<T>& options) {
  const bool lower = t.triangle == Triangle::lower;
  const bool unit = t.diagonal == Diagonal::unit;
  const bool from_right = options.side == Side::right;
  const bool by_rows = from_right && rank == 2;
  Argument triangle("T", t.matrix.dense());
  triangle.footprint = model::triangle(triangle.footprint, lower, !unit);
  check_solve(triangle, {"b", b}, {"x", x}, by_rows, options.alpha != T{});

  Backend& backend = x.device.backend();
  if (strided(x).empty() || options.alpha == T{}) {
    assign<T>(backend, strided(x), strided(x), 0);
    if (reporting == Reporting::at_once) backend.wait();
    return mark_written(strided(x).empty() ? nullptr : x.storage.get());
  }
  const FaultWatch faults(backend, reporting);
  const Input<T> matrix(t.matrix.dense());
  const Input<T> sides(backend, by_rows ? strided(b).transposed() : strided(b));
  const Result<T> solution(backend, by_rows ? strided(x).transposed() : strided(x));
  const backend::Triangular<T> system{matrix, lower, unit};
  backend::solve_triangular<T>(backend, from_right ? system.transposed() : system, options.alpha, sides, solution,
                               faults.watch());
  faults.finish();
  solution.commit();
  mark_written(x.storage.get());
  if (x.storage && x.storage->bytes() == x.rows * x.columns * sizeof(T)) faults.attach_to(*x.storage);
}

template <class T>
void solve(const TriangularView<T>& t, const Dense<T>& b, const Dense<T>& x, int rank, const SolveOptions<T>& options) {
  // The owner of host memory reads it without the library, so no wait may ever come.
  const bool is_read_directly = !x.storage && !x.device.is_gpu();
  solve_reporting(is_read_directly ? Reporting::at_once : Reporting::at_next_wait, t, b, x, rank, options);
}

template <class T>
void solve_and_wait(const TriangularView<T>& t, const Dense<T>& b, const Dense<T>& x, int rank,
                    const SolveOptions<T>& options) {
  solve_reporting(Reporting::at_once, t, b, x, rank, options);
}

#define PLUMBLINE_INSTANTIATE(T)                                                                                \
  template Triangle find_triangle(const Dense<T>&);                                                             \
  template void solve_reporting(Reporting, const TriangularView<T>&, const Dense<T>&, const Dense<T>&, int,     \
                                const SolveOptions<T>&);                                                        \
  template void solve(const TriangularView<T>&, const Dense<T>&, const Dense<T>&, int, const SolveOptions<T>&); \
  template void solve_and_wait(const TriangularView<T>&, const Dense<T>&, const Dense<T>&, int, const SolveOptions<T>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
