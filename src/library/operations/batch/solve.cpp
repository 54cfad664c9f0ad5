// Batches of square systems. A fast kernel takes every member, and a careful one those that it defers.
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

/// For members so large that each can use the whole device.
template <class T>
void solve_one_by_one(const Stack<T>& a, Structure structure, const Stack<T>& b, const Stack<T>& x,
                      const BatchOptions& options, BatchOutcome& outcome) {
  constexpr std::array faults_in_data{ErrorCode::singular, ErrorCode::non_finite, ErrorCode::invalid_structure,
                                      ErrorCode::not_positive_definite};
  std::vector<Index> deferred;
  for (Index m = 0; m < a.count; ++m) {
    const Dense<T> own_x = segment(x, m, 1).first;
    try {
      outcome.vouch(m, solve_square(segment(a, m, 1).first, structure, segment(b, m, 1).first, own_x).error_bound);
    } catch (const Error& error) {
      if (std::ranges::count(faults_in_data, error.code()) == 0) throw;
      if (error.code() != ErrorCode::singular && a.first.rows <= most_reexamined_order) {
        deferred.push_back(m);
        continue;
      }
      if (options.on_failure == OnFailure::raise && a.first.rows > most_reexamined_order)
        batch_solve_checks.fail(error.code(), "member {} failed in {}", m, error.what());
      const T nan = std::numeric_limits<backend::Real<T>>::quiet_NaN();
      copy(borrow(Device::cpu(), &nan, own_x.rows, own_x.columns, 0, 0), own_x);
      outcome.refuse({m, cause_with(error.code())});
    }
  }
  outcome.defer(deferred);
}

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
  if (!backend::solve_members(backend, batch, outcome.verdicts()))
    solve_one_by_one(a, structure == BatchStructure::general ? Structure::general : Structure::positive_definite, b,
                     target.stack(), options, outcome);
  if (const Index deferred = outcome.wait(); deferred > 0) {
    backend::solve_deferred(backend, batch, deferred, outcome.verdicts());
    outcome.wait();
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
