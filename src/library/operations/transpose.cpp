// Add, copy and transpose. One kernel serves all three, since a transpose is a copy with the strides swapped.
#include "library/backend/transpose.hpp"
#include "library/backend/elementwise.hpp"
#include "library/operations/checks.hpp"
#include "library/operations/faults.hpp"
#include "library/operations/layout.hpp"

#include <plumbline/transpose.hpp>

namespace plumbline::detail {
namespace {

/// Moves bytes between back ends that do not share memory.
void move_bytes(Backend& from, const void* source, Backend& to, void* target, std::size_t bytes) {
  if (from.gpu_index() < 0) {
    to.upload(target, source, bytes);
  } else if (to.gpu_index() < 0) {
    from.download(target, source, bytes);
  } else {
    const backend::Buffer<std::byte> host(backend::cpu_backend(), static_cast<Index>(bytes));
    from.download(host.data(), source, bytes);
    to.upload(target, host.data(), bytes);
  }
}

template <class T> void copy_across(const Dense<T>& source, const Dense<T>& target) {
  // Contiguous rows travel as they are, like contiguous columns.
  if (!strided(target).column_major() && strided(target).row_major() && target.columns > 1)
    return copy_across(source.transposed(), target.transposed());
  const Input<T> from(source, Layout::contiguous);
  const Result<T> to(target, Layout::contiguous);
  move_bytes(source.device.backend(), from.data, target.device.backend(), to.data,
             from.rows * from.columns * sizeof(T));
  to.commit();
}

}  // namespace

template <class T> void add(T alpha, const Dense<T>& a, T beta, const Dense<T>& b, const Dense<T>& c) {
  constexpr Checks checks("add");
  const Argument output("c", c);
  const auto check_term = [&](T scalar, const Argument& term) {
    checks.same_device(term, output);
    if (scalar == T{}) return;
    checks.written(term);
    checks.disjoint_or_same(term, output);
  };
  checks.shape({"b", b}, a.rows, a.columns, "to match a");
  checks.shape(output, a.rows, a.columns, "to match a");
  checks.same_device({"a", a}, {"b", b});
  checks.distinct_elements(output);
  check_term(alpha, {"a", a});
  check_term(beta, {"b", b});
  if (strided(c).empty()) return;
  backend::add<T>(c.device.backend(), alpha, strided(a), beta, strided(b), strided(c));
  mark_written(c.storage.get());
}

template <class T> void copy(const Dense<T>& source, const Dense<T>& target) {
  constexpr Checks checks("copy");
  const Argument input("source", source);
  const Argument output("target", target);
  checks.shape(output, source.rows, source.columns, "to match source");
  checks.written(input);
  checks.distinct_elements(output);
  checks.disjoint_or_same(input, output);
  if (strided(target).empty()) return;
  const bool across = source.device != target.device;
  if (across) wait_for_values(source.device, source.storage.get());
  if (source.device.index() == target.device.index()) {
    assign<T>(target.device.backend(), strided(target), strided(source));
  } else {
    copy_across(source, target);
  }
  if (across) target.device.backend().wait();
  mark_written(target.storage.get());
}

template <class T> void transpose(const Dense<T>& a, const Dense<T>& result) {
  constexpr Checks checks("transpose");
  const Argument input("a", a);
  const Argument output("result", result);
  checks.shape(output, a.columns, a.rows, "to hold the transpose of a");
  checks.same_device(input, output);
  checks.written(input);
  checks.distinct_elements(output);
  if (strided(result).empty()) return;
  if (same_elements(input, output))
    checks.fail(ErrorCode::overlap, "result is a itself; call transpose_in_place(a), or write to other memory");
  checks.disjoint(input, output);
  assign<T>(a.device.backend(), strided(result), strided(a).transposed());
  mark_written(result.storage.get());
}

template <class T> Dense<T> transpose_in_place(const Dense<T>& a) {
  constexpr Checks checks("transpose_in_place");
  checks.written({"a", a});
  checks.distinct_elements({"a", a});
  const Out<T> cells = strided(a);
  if (cells.empty()) return a.transposed();
  Backend& backend = a.device.backend();
  if (a.rows == a.columns) {
    const Result<T> square(a);
    square.load();
    backend::transpose_in_place<T>(backend, square.column_major() ? Out<T>(square) : square.transposed());
    square.commit();
    return a;
  }
  if (!has_layout(cells, Layout::contiguous)) {
    if (has_layout(cells.transposed(), Layout::contiguous)) return transpose_in_place(a.transposed()).transposed();
    checks.fail(ErrorCode::invalid_argument,
                "a is {} x {} with strides {} and {}, but a matrix that is not square must have no padding; use "
                "transpose(a)",
                a.rows, a.columns, a.row_stride, a.column_stride);
  }
  if (a.rows > 1 && a.columns > 1) backend::transpose_in_place<T>(backend, cells);
  return {a.device, a.storage, a.data, a.columns, a.rows, 1, a.columns};
}

#define PLUMBLINE_INSTANTIATE(T)                                              \
  template void add(T, const Dense<T>&, T, const Dense<T>&, const Dense<T>&); \
  template void copy(const Dense<T>&, const Dense<T>&);                       \
  template void transpose(const Dense<T>&, const Dense<T>&);                  \
  template Dense<T> transpose_in_place(const Dense<T>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
