#include "library/operations/checks.hpp"

#include "library/operations/storage.hpp"

namespace plumbline::detail {
namespace {

/// No machine has this much memory, and offsets below it leave room for arithmetic.
constexpr model::Address largest_span = model::Address{1} << 60;

std::string element_at(const Argument& argument, model::Address address) {
  const model::Position position = model::locate(argument.footprint, address).value_or(model::Position{});
  if (argument.footprint.columns == 1) return fmt::format("{}[{}]", argument.name, position.row);
  return fmt::format("{}({}, {})", argument.name, position.row, position.column);
}

}  // namespace

bool same_elements(const Argument& first, const Argument& second) {
  const model::Footprint& a = first.footprint;
  const model::Footprint& b = second.footprint;
  return a.address == b.address && a.rows == b.rows && a.columns == b.columns &&
         (a.rows <= 1 || a.row_stride == b.row_stride) && (a.columns <= 1 || a.column_stride == b.column_stride);
}

void Checks::raise(ErrorCode code, fmt::string_view message, fmt::format_args values) const {
  throw Error(code, fmt::format("{}: {}", operation_, fmt::vformat(message, values)));
}

void Checks::not_negative(const char* name, Index value) const {
  if (value < 0) fail(ErrorCode::invalid_argument, "{} is {}, but must be 0 or more", name, value);
}

void Checks::shape(const Argument& argument, Index rows, Index columns, const char* reason) const {
  const model::Footprint& has = argument.footprint;
  if (has.rows == rows && has.columns == columns) return;
  const bool swapped = has.rows == columns && has.columns == rows;
  fail(ErrorCode::shape_mismatch, "{} is {} x {}, but must be {} x {} {}{}", argument.name, has.rows, has.columns, rows,
       columns, reason, swapped ? "; its transposed() view would fit" : "");
}

void Checks::same_device(const Argument& first, const Argument& second) const {
  if (first.device == second.device) return;
  if (first.device.index() == second.device.index())
    fail(ErrorCode::device_mismatch,
         "{} and {} are on different streams of {}; make them on one Device, or rebind a view with on(device)",
         first.name, second.name, first.device.name());
  fail(ErrorCode::device_mismatch,
       "{} is on {}, but {} is on {}; copy one across with Matrix(device, source) or Vector(device, source)",
       first.name, first.device.name(), second.name, second.device.name());
}

void Checks::not_lost(const char* name, bool is_lost) const {
  if (is_lost) fail(ErrorCode::device_failure, "{} lost its memory in cudaDeviceReset; make it again", name);
}

void Checks::written(const Argument& input) const {
  not_lost(input.name, input.storage != nullptr && input.storage->is_lost());
  if (input.storage == nullptr || input.storage->written() || input.footprint.empty()) return;
  fail(
      ErrorCode::never_written,
      "{} was never written: it comes from uninitialized(); fill it first, with copy(), as an output or through data()",
      input.name);
}

void Checks::distinct_elements(const Argument& output) const {
  not_lost(output.name, output.storage != nullptr && output.storage->is_lost());
  const model::Footprint& cells = output.footprint;
  if (output.storage != nullptr || !model::overlaps_itself(cells)) return;
  fail(ErrorCode::overlap,
       "{} is {} x {} with strides {} and {}, so some of its elements share an address; give an output strides that "
       "keep them apart",
       output.name, cells.rows, cells.columns, cells.row_stride, cells.column_stride);
}

void Checks::refuse_overlap(const Argument& input, const Argument& output, const char* fix) const {
  if (input.storage != nullptr && output.storage != nullptr && input.storage != output.storage) return;
  if (const auto shared = model::shared_byte(input.footprint, output.footprint))
    fail(ErrorCode::overlap, "the output {} overlaps the input {}: {} lies on {}; {}", output.name, input.name,
         element_at(output, *shared), element_at(input, *shared), fix);
}

void Checks::disjoint(const Argument& input, const Argument& output) const {
  refuse_overlap(input, output, "write to other memory, or use the form that returns its result");
}

void Checks::disjoint_or_same(const Argument& input, const Argument& output) const {
  if (same_elements(input, output)) return;
  refuse_overlap(input, output, "pass exactly the same view for both, or write to other memory");
}

void Checks::addressable(const Argument& argument, const void* pointer, std::size_t alignment) const {
  const model::Footprint& cells = argument.footprint;
  if (cells.empty()) return;
  const auto address = reinterpret_cast<model::Address>(pointer);
  if (pointer == nullptr) fail(ErrorCode::invalid_argument, "{} is null, but must point to elements", argument.name);
  // A GPU loads a complex number in one piece.
  if (argument.device.is_gpu()) alignment = cells.element_bytes;
  if (address % alignment != 0)
    fail(ErrorCode::invalid_argument, "{} is {}, but must be aligned to {} bytes", argument.name, pointer, alignment);
  const model::ByteRange range = cells.range();
  if (range.begin == 0 || range.size() > largest_span)
    fail(ErrorCode::out_of_bounds, "{} would reach outside the address space; check its sizes and strides",
         argument.name);
  try {
    argument.device.backend().check_reachable(pointer, static_cast<std::ptrdiff_t>(range.begin - address),
                                              static_cast<std::ptrdiff_t>(range.end - address));
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", argument.name, error.what());
  }
}

}  // namespace plumbline::detail
