// Making, checking and copying batches.
#include "library/operations/batch/stack.hpp"

#include "library/operations/faults.hpp"

#include <array>

namespace plumbline::detail {
namespace {

/// The elements of a member. allocate() and addressable() see to the rest.
Index member_size(const Checks& checks, Index count, Index rows, Index columns, ErrorCode too_large) {
  checks.not_negative("the number of members", count);
  checks.not_negative("the number of rows", rows);
  checks.not_negative("the number of columns", columns);
  Index size = 0;
  Index total = 0;
  if (__builtin_mul_overflow(rows, columns, &size) || __builtin_mul_overflow(size, count, &total))
    checks.fail(too_large, "{} members of {} x {} are more than any memory holds; check the sizes", count, rows,
                columns);
  return size;
}

/// Cuts a matrix with a column for each member into a batch.
template <class T> Stack<T> stack_of(Dense<T> flat, Index rows, Index columns, Order order) {
  const BatchStrides strides = packed_strides(rows, columns, order);
  return {{flat.device, std::move(flat.storage), flat.data, rows, columns, strides.row, strides.column},
          flat.columns,
          strides.member};
}

/// Each stride steps over all that the shorter ones reach. The exact test takes long if members interleave.
bool has_nested_strides(const model::Footprint& cells) {
  std::array<std::pair<Index, Index>, 3> axes{{{std::abs(cells.row_stride), cells.rows},
                                               {std::abs(cells.column_stride), cells.columns},
                                               {std::abs(cells.batch_stride), cells.batches}}};
  std::ranges::sort(axes);
  Index reach = 0;
  for (const auto& [stride, extent] : axes) {
    if (extent > 1 && stride <= reach) return false;
    reach += (extent - 1) * stride;
  }
  return true;
}

void check_count(const Checks& checks, const Argument& batch, const Argument& model) {
  const Index count = batch.footprint.batches;
  if (count != model.footprint.batches)
    checks.fail(ErrorCode::shape_mismatch,
                "{} has {} members, but {} has {}; give both the same count, or share one input with "
                "repeated(matrix, count)",
                batch.name, count, model.name, model.footprint.batches);
}

void check_output(const Checks& checks, const Argument& output) {
  const model::Footprint& cells = output.footprint;
  if (output.storage != nullptr) checks.distinct_elements(output);
  if (output.storage != nullptr || cells.empty() || has_nested_strides(cells) || !model::overlaps_itself(cells)) return;
  checks.fail(ErrorCode::overlap,
              "{} has {} members of {} x {} with strides {}, {} and {}, so some of its elements share an address; "
              "give an output strides that keep them apart",
              output.name, cells.batches, cells.rows, cells.columns, cells.batch_stride, cells.row_stride,
              cells.column_stride);
}

struct Axis {
  Index extent;
  Index source_stride;
  Index target_stride;
};

/// A copy of batches as copies of matrices: one for each step along the first axis, which is made as short as can be.
std::array<Axis, 3> plan_copy(const model::Footprint& from, const model::Footprint& to) {
  std::array<Axis, 3> axes{{{from.batches, from.batch_stride, to.batch_stride},
                            {from.rows, from.row_stride, to.row_stride},
                            {from.columns, from.column_stride, to.column_stride}}};
  for (Axis& inner : axes)
    for (Axis& outer : axes)
      if (&inner != &outer && inner.extent > 1 && outer.source_stride == inner.extent * inner.source_stride &&
          outer.target_stride == inner.extent * inner.target_stride)
        inner.extent *= std::exchange(outer.extent, 1);
  std::swap(axes[0], *std::ranges::min_element(axes, {}, &Axis::extent));
  return axes;
}

}  // namespace

bool same_members(const Argument& first, const Argument& second) {
  return same_elements(first, second) &&
         (first.footprint.batches <= 1 || first.footprint.batch_stride == second.footprint.batch_stride);
}

void check_batch_system(const Checks& checks, const Argument& a, const Argument& b, const Argument& x) {
  check_count(checks, b, a);
  check_count(checks, x, a);
  checks.shape(b, a.footprint.rows, b.footprint.columns, "to have as many rows as A");
  checks.shape(x, a.footprint.columns, b.footprint.columns, "to fit A and b");
  checks.same_device(a, b);
  checks.same_device(b, x);
  check_output(checks, x);
  checks.written(a);
  checks.written(b);
  checks.disjoint(a, x);
  if (!same_members(b, x)) checks.disjoint(b, x);
}

BatchStrides packed_strides(Index rows, Index columns, Order order) {
  const Index size = member_size(Checks("view"), 1, rows, columns, ErrorCode::invalid_argument);
  if (order == Order::row_major) return {size, std::max<Index>(columns, 1), 1};
  return {size, 1, std::max<Index>(rows, 1)};
}

template <class T> Stack<T> allocate_stack(Device device, Index count, Index rows, Index columns, Order order) {
  const Index size = member_size(Checks("Batch"), count, rows, columns, ErrorCode::out_of_memory);
  return stack_of(allocate<T>(device, size, count, Order::column_major), rows, columns, order);
}

template <class T> Stack<T> zero_stack(Device device, Index count, Index rows, Index columns, Order order) {
  const Index size = member_size(Checks("Batch"), count, rows, columns, ErrorCode::out_of_memory);
  return stack_of(zeros<T>(device, size, count, Order::column_major), rows, columns, order);
}

template <class T>
Stack<T> stack_from_host(Device device, Index count, Index rows, Index columns, std::span<const T> values,
                         Order order) {
  constexpr Checks checks("Batch");
  const Index size = member_size(checks, count, rows, columns, ErrorCode::out_of_memory);
  if (std::ssize(values) != size * count)
    checks.fail(ErrorCode::shape_mismatch, "values has {} elements, but {} members of {} x {} need {}", values.size(),
                count, rows, columns, size * count);
  return stack_of(from_host<T>(device, size, count, values, Order::column_major), rows, columns, order);
}

template <class T>
Stack<T> borrow_stack(Device device, const T* data, Index count, Index rows, Index columns, BatchStrides strides) {
  constexpr Checks checks("view");
  member_size(checks, count, rows, columns, ErrorCode::invalid_argument);
  // The public view keeps track of const.
  Stack<T> result{
      {device, nullptr, const_cast<T*>(data), rows, columns, strides.row, strides.column}, count, strides.member};
  checks.addressable(argument("data", result), data, alignof(T));
  return result;
}

template <class T> Stack<T> repeat(const Dense<T>& matrix, Index count) {
  member_size(Checks("repeated"), count, matrix.rows, matrix.columns, ErrorCode::invalid_argument);
  return {matrix, count, 0};
}

template <class T> Stack<T> segment(const Stack<T>& whole, Index first, Index count) {
  constexpr Checks checks("Batch");
  checks.not_negative("the number of members", count);
  if (first < 0 || first > whole.count - count)
    checks.fail(ErrorCode::out_of_bounds, "{} outside the batch of {}; positions count from 0",
                count == 1 ? fmt::format("member {} is", first) : fmt::format("{} members from {} reach", count, first),
                whole.count);
  Stack<T> part{whole.first, count, whole.stride};
  if (count > 0 && !strided(whole.first).empty()) part.first.data += first * whole.stride;
  return part;
}

template <class T> Stack<T> clone(const Stack<T>& source, Device device) {
  const Dense<T>& first = source.first;
  const Order order = first.column_stride == 1 && first.row_stride > 1 ? Order::row_major : Order::column_major;
  Stack<T> result = allocate_stack<T>(device, source.count, first.rows, first.columns, order);
  copy(source, result);
  return result;
}

template <class T> void copy(const Stack<T>& source, const Stack<T>& target) {
  constexpr Checks checks("copy");
  const Argument input = argument("source", source);
  const Argument output = argument("target", target);
  check_count(checks, output, input);
  checks.shape(output, source.first.rows, source.first.columns, "to match source");
  checks.written(input);
  check_output(checks, output);
  if (!same_members(input, output)) checks.disjoint(input, output);
  if (output.footprint.empty()) return;
  const auto [steps, down, across] = plan_copy(input.footprint, output.footprint);
  Dense<T> from = source.first;
  Dense<T> to = target.first;
  from.rows = to.rows = down.extent;
  from.columns = to.columns = across.extent;
  from.row_stride = down.source_stride;
  from.column_stride = across.source_stride;
  to.row_stride = down.target_stride;
  to.column_stride = across.target_stride;
  for (Index step = 0; step < steps.extent; ++step) {
    from.data = source.first.data + step * steps.source_stride;
    to.data = target.first.data + step * steps.target_stride;
    copy(from, to);
  }
}

template <class T> std::vector<T> to_host(const Stack<T>& source, Order order) {
  const Dense<T>& first = source.first;
  Checks("to_host").written(argument("the source", source));
  std::vector<T> values(source.count * first.rows * first.columns);
  wait_for_values(first.device, first.storage.get());
  copy(source, borrow_stack(Device::cpu(), values.data(), source.count, first.rows, first.columns,
                            packed_strides(first.rows, first.columns, order)));
  return values;
}

#define PLUMBLINE_INSTANTIATE(T)                                                             \
  template Stack<T> allocate_stack(Device, Index, Index, Index, Order);                      \
  template Stack<T> zero_stack(Device, Index, Index, Index, Order);                          \
  template Stack<T> stack_from_host(Device, Index, Index, Index, std::span<const T>, Order); \
  template Stack<T> borrow_stack(Device, const T*, Index, Index, Index, BatchStrides);       \
  template Stack<T> repeat(const Dense<T>&, Index);                                          \
  template Stack<T> segment(const Stack<T>&, Index, Index);                                  \
  template Stack<T> clone(const Stack<T>&, Device);                                          \
  template void copy(const Stack<T>&, const Stack<T>&);                                      \
  template std::vector<T> to_host(const Stack<T>&, Order);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
