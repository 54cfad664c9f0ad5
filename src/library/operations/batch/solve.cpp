// Batches of square systems. A fast kernel takes every member, a careful one those that it defers, and the single solve
// the few that are left.
#include "library/backend/batch/square.hpp"
#include "library/operations/batch/outcome.hpp"
#include "library/operations/batch/stack.hpp"

#include <plumbline/batch_solve.hpp>
#include <plumbline/solve.hpp>

namespace plumbline::detail {
namespace {

constexpr Checks batch_solve_checks("solve");

backend::SquareShape shape_of(BatchStructure structure) {
  using backend::SquareShape;
  constexpr std::array shapes{SquareShape::general, SquareShape::positive_definite, SquareShape::lower,
                              SquareShape::upper};
  return shapes.at(static_cast<std::size_t>(structure));
}

void check_square_batch(Argument a, BatchStructure structure, Diagonal diagonal, const Argument& b, const Argument& x) {
  if (a.footprint.rows != a.footprint.columns)
    batch_solve_checks.fail(ErrorCode::shape_mismatch,
                            "the members of A are {} x {}, but must be square; take a block(), or use least_squares()",
                            a.footprint.rows, a.footprint.columns);
  if (structure == BatchStructure::lower || structure == BatchStructure::upper)
    a.footprint = model::triangle(a.footprint, structure == BatchStructure::lower, diagonal == Diagonal::stored);
  check_batch_system(batch_solve_checks, a, b, x);
}

/// Up to this order the careful kernel looks at a member that the single solve has refused, to give the position of the
/// fault. Beyond it, that could take far longer than the solve.
constexpr Index most_reexamined_order = 512;

/// A cause with this code.
backend::Cause cause_with(ErrorCode code) {
  if (code == ErrorCode::singular) return backend::Cause::singular;
  if (code == ErrorCode::non_finite) return backend::Cause::overflow;
  return code == ErrorCode::invalid_structure ? backend::Cause::not_symmetric : backend::Cause::not_definite;
}

/// A triangle with the zeros and ones that its storage leaves out.
template <class T> Dense<T> spelled_out(const Dense<T>& stored, BatchStructure structure, Diagonal diagonal) {
  if (structure != BatchStructure::lower && structure != BatchStructure::upper) return stored;
  const Index n = stored.rows;
  std::vector<T> cells = to_host(stored, Order::column_major);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i)
      if (structure == BatchStructure::lower ? i < j : i > j) cells[i + j * n] = 0;
    if (diagonal == Diagonal::unit) cells[j + j * n] = 1;
  }
  Dense<T> whole = allocate<T>(stored.device, n, n, Order::column_major);
  copy(borrow(Device::cpu(), cells.data(), n, n, 1, n), whole);
  return whole;
}

/// The single solve, for one member at a time.
template <class T> struct SingleSolves {
  const Stack<T>& a;
  BatchStructure structure;
  Diagonal diagonal;
  const Stack<T>& b;
  const Stack<T>& x;
  BatchOutcome& outcome;

  /// Gives a verdict, or returns the fault in the data.
  [[nodiscard]] std::optional<Error> attempt(Index m, bool as_definite) const {
    constexpr std::array faults_in_data{ErrorCode::singular, ErrorCode::non_finite, ErrorCode::invalid_structure,
                                        ErrorCode::not_positive_definite};
    try {
      const Dense<T> whole = spelled_out(segment(a, m, 1).first, structure, diagonal);
      const Structure claim = as_definite ? Structure::positive_definite : Structure::general;
      outcome.vouch(m, solve_square(whole, claim, segment(b, m, 1).first, segment(x, m, 1).first).error_bound);
      return std::nullopt;
    } catch (const Error& error) {
      if (std::ranges::count(faults_in_data, error.code()) == 0) throw;
      return error;
    }
  }

  void refuse(Index m, const Error& fault) const {
    const T nan = T(1) * std::numeric_limits<backend::Real<T>>::quiet_NaN();  // In both parts.
    copy(borrow(Device::cpu(), &nan, x.first.rows, x.first.columns, 0, 0), segment(x, m, 1).first);
    outcome.refuse({m, cause_with(fault.code())});
  }

  /// For members so large that each can use the whole device.
  void solve_all(const BatchOptions& options) const {
    const bool is_small = a.first.rows <= most_reexamined_order;
    std::vector<Index> deferred;
    for (Index m = 0; m < a.count; ++m) {
      const std::optional<Error> fault = attempt(m, structure == BatchStructure::positive_definite);
      if (!fault) continue;
      if (options.on_failure == OnFailure::raise && !is_small)
        batch_solve_checks.fail(fault->code(), "member {} failed in {}", m, fault->what());
      if (is_small && fault->code() != ErrorCode::singular) {
        deferred.push_back(m);
      } else {
        refuse(m, *fault);
      }
    }
    outcome.defer(deferred);
  }
};

}  // namespace

template <class T>
BatchInfo solve_batch(const Stack<T>& a, BatchStructure structure, Diagonal diagonal, const Stack<T>& b,
                      const Stack<T>& x, bool is_users, const BatchOptions& options) {
  check_square_batch(argument("A", a), structure, diagonal, argument("b", b), argument("x", x));
  BatchOutcome outcome(batch_solve_checks, x.first.device, x.count);
  if (x.count == 0 || strided(x.first).empty()) {
    outcome.vouch_for_all();
    return outcome.finish(options);
  }
  const BatchTarget<T> target(b, x, is_users, options);
  const backend::SquareBatch batch{backend::retyped<const std::byte>(members(a)),
                                   backend::retyped<const std::byte>(members(b)),
                                   backend::retyped<std::byte>(members(target.stack())),
                                   shape_of(structure),
                                   diagonal == Diagonal::unit,
                                   std::is_same_v<backend::Real<T>, float>,
                                   backend::is_complex<T>};
  Backend& backend = x.first.device.backend();
  const SingleSolves<T> singly{a, structure, diagonal, b, target.stack(), outcome};
  if (!backend::solve_members(backend, batch, outcome.verdicts())) singly.solve_all(options);
  if (const Index deferred = outcome.wait(); deferred > 0) {
    const backend::Buffer<Index> list = outcome.take_deferred();
    backend::solve_listed(backend, batch, list.data(), deferred, outcome.verdicts());
    outcome.wait();
    for (const Index m : outcome.deferred_members())
      if (const auto fault = singly.attempt(m, false)) singly.refuse(m, *fault);
  }
  BatchInfo info = outcome.finish(options);
  target.commit();
  return info;
}

#define PLUMBLINE_INSTANTIATE(T)                                                                                    \
  template BatchInfo solve_batch(const Stack<T>&, BatchStructure, Diagonal, const Stack<T>&, const Stack<T>&, bool, \
                                 const BatchOptions&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
