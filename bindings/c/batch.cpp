// Batches in the C API.
#include "c/call.hpp"

#include "library/operations/batch/stack.hpp"

#include <plumbline/plumbline.hpp>

namespace plumbline::c {
namespace {

struct BatchArguments {
  plumbline_batch a, b, x;
  double* error_bounds;
  plumbline_status* statuses;
};

/// A view of the caller's memory, on the host or on the GPU, wherever that is.
template <class T> BatchView<T> members_in_place(const Call& call, const char* name, const plumbline_batch& batch) {
  // No members need no memory.
  plumbline_array first = batch.first;
  if (batch.count == 0) first.rows = first.columns = 0;
  const detail::Dense<T> dense = call.in_place<T>({name, first}).dense();
  try {
    detail::Stack<T> stack =
        detail::borrow_stack<T>(dense.device, dense.data, batch.count, batch.first.rows, batch.first.columns,
                                {batch.stride, dense.row_stride, dense.column_stride});
    stack.first.conjugated = dense.conjugated;
    return BatchView<T>(std::move(stack));
  } catch (const Error& error) {
    call.checks().fail(error.code(), "{}: {}", name, error.what());
  }
}

template <class T> BatchView<T> members_on(Device device, const BatchView<T>& own) {
  return own.device() == device ? own : Batch<T>(device, own).view();
}

void report(const BatchInfo& info, const BatchArguments& given) {
  if (given.error_bounds != nullptr) std::ranges::copy(info.error_bounds.to_host(), given.error_bounds);
  if (given.statuses == nullptr) return;
  std::fill_n(given.statuses, given.a.count, PLUMBLINE_OK);
  for (const BatchFailure& failure : info.failures)
    given.statuses[failure.index] = static_cast<plumbline_status>(failure.code);
}

/// Calls solve(a, b, x, options) with all three on the device.
template <class Solve> void solve_members(const Call& call, const BatchArguments& given, Solve solve) {
  const auto is_on_gpu = [&](const void* data) { return data != nullptr && call.device().backend().holds(data); };
  if (call.device().is_gpu() && (is_on_gpu(given.error_bounds) || is_on_gpu(given.statuses))) {
    call.checks().fail(ErrorCode::device_mismatch,
                       "error_bounds or statuses is in GPU memory, but must be on the host");
  }
  call.with_type_of({"A", given.a.first}, [&]<class T>(T) {
    const BatchView<T> a = members_in_place<T>(call, "A", given.a);
    const BatchView<T> b = members_in_place<T>(call, "b", given.b);
    const BatchView<T> x = members_in_place<T>(call, "x", given.x);
    if (x.stack().first.conjugated)
      call.checks().fail(ErrorCode::invalid_argument, "x is an output, so it cannot be conjugated");
    const Device device = call.device();
    const bool is_staged = x.device() != device;
    if (is_staged) {
      // The copies cannot overlap, but a call that the CPU refuses must not pass here.
      const detail::Argument output = detail::argument("x", x.stack());
      const detail::Argument sides = detail::argument("b", b.stack());
      call.checks().distinct_elements(output);
      call.checks().disjoint(detail::argument("A", a.stack()), output);
      if (!detail::same_members(sides, output)) call.checks().disjoint(sides, output);
    }
    const BatchView<T> out = is_staged ? Batch<T>::uninitialized(device, x.count(), x.rows(), x.columns()).view() : x;
    const BatchOptions options{given.statuses != nullptr ? OnFailure::mark : OnFailure::raise};
    const BatchInfo info = solve(members_on(device, a), members_on(device, b), out, options);
    if (is_staged) copy(out, x);
    device.synchronize();
    report(info, given);
  });
}

}  // namespace
}  // namespace plumbline::c

namespace pl = plumbline;
using pl::c::Call;
using pl::c::guarded;

plumbline_batch plumbline_batch_of(plumbline_array first, int64_t count) {
  int64_t stride = 0;  // Sizes whose product overflows are refused where the batch is used.
  __builtin_mul_overflow(first.leading_dimension, first.order == PLUMBLINE_ROW_MAJOR ? first.rows : first.columns,
                         &stride);
  return {first, count, stride};
}

plumbline_status plumbline_batch_solve_general(plumbline_device device, plumbline_batch a, plumbline_batch b,
                                               plumbline_batch x, double* error_bounds, plumbline_status* statuses) {
  return guarded([&] {
    pl::c::solve_members(Call("batch_solve_general", device), {a, b, x, error_bounds, statuses},
                         [](const auto&... all) { return pl::solve(all...); });
  });
}

plumbline_status plumbline_batch_solve_positive_definite(plumbline_device device, plumbline_batch a, plumbline_batch b,
                                                         plumbline_batch x, double* error_bounds,
                                                         plumbline_status* statuses) {
  return guarded([&] {
    pl::c::solve_members(
        Call("batch_solve_positive_definite", device), {a, b, x, error_bounds, statuses},
        [](const auto& members, const auto&... rest) { return pl::solve(pl::positive_definite(members), rest...); });
  });
}

plumbline_status plumbline_batch_solve_triangular(plumbline_device device, plumbline_batch t,
                                                  plumbline_triangle triangle, plumbline_diagonal diagonal,
                                                  plumbline_batch b, plumbline_batch x, double* error_bounds,
                                                  plumbline_status* statuses) {
  return guarded([&] {
    const Call call("batch_solve_triangular", device);
    call.require_among("triangle", triangle, PLUMBLINE_LOWER, PLUMBLINE_UPPER, "PLUMBLINE_LOWER or PLUMBLINE_UPPER");
    const pl::Diagonal kind = call.diagonal(diagonal);
    pl::c::solve_members(call, {t, b, x, error_bounds, statuses}, [&](const auto& members, const auto&... rest) {
      return pl::solve(triangle == PLUMBLINE_LOWER ? pl::lower(members, kind) : pl::upper(members, kind), rest...);
    });
  });
}

plumbline_status plumbline_batch_least_squares(plumbline_device device, plumbline_batch a, plumbline_batch b,
                                               plumbline_batch x, double* error_bounds, plumbline_status* statuses) {
  return guarded([&] {
    pl::c::solve_members(Call("batch_least_squares", device), {a, b, x, error_bounds, statuses},
                         [](const auto& members, const auto& sides, const auto& out, const pl::BatchOptions& options) {
                           return pl::least_squares(members, sides, out, {.on_failure = options.on_failure});
                         });
  });
}
