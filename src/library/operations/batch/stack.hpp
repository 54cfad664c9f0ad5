// Batches as operations check them and hand them to kernels.
#pragma once

#include "library/backend/batch.hpp"
#include "library/operations/checks.hpp"
#include "library/operations/layout.hpp"

#include <plumbline/batch.hpp>

namespace plumbline::detail {

/// Converts to Members<const T> too.
template <class T> backend::Members<T> members(const Stack<T>& a) { return {strided(a.first), a.count, a.stride}; }

template <class T> Argument argument(const char* name, const Stack<T>& a) {
  Argument whole(name, a.first);
  whole.footprint.batches = a.count;
  whole.footprint.batch_stride = a.stride;
  return whole;
}

/// Every element of one is the same element of the other.
bool same_members(const Argument& first, const Argument& second);

/// All that A x = b asks of three batches, for A of any shape. x may be exactly b.
void check_batch_system(const Checks& checks, const Argument& a, const Argument& b, const Argument& x);

/// Where kernels write x. That is x itself, unless x is b too or a failure must leave it untouched.
template <class T> class BatchTarget {
 public:
  /// `is_users`: x is an argument of the user's, not a result that is yet to be returned.
  BatchTarget(const Stack<T>& b, const Stack<T>& x, bool is_users, const BatchOptions& options)
      : x_(x),
        written_(is_users && (options.on_failure == OnFailure::raise || x.first.data == b.first.data)
                     ? allocate_stack<T>(x.first.device, x.count, x.first.rows, x.first.columns, Order::column_major)
                     : x) {}

  [[nodiscard]] const Stack<T>& stack() const { return written_; }

  /// After the last check that may throw.
  void commit() const {
    if (x_.count == 0 || strided(x_.first).empty()) return;
    mark_written(written_.first.storage.get());
    if (written_.first.data != x_.first.data) copy(written_, x_);
  }

 private:
  Stack<T> x_;
  Stack<T> written_;
};

}  // namespace plumbline::detail
