// The validation that every operation shares. A check that passes allocates nothing.
#pragma once

#include "model/footprint.hpp"

#include <plumbline/detail/dense.hpp>
#include <plumbline/error.hpp>

#include <fmt/core.h>

#include <initializer_list>

namespace plumbline::detail {

/// An operand, without its element type, under the name that the caller knows it by.
struct Argument {
  template <class T>
  Argument(const char* label, const Dense<T>& dense)
      : Argument(label, dense.device,
                 model::dense(dense.data, sizeof(T), dense.rows, dense.columns, dense.row_stride, dense.column_stride),
                 dense.storage.get()) {}
  Argument(const char* label, Device place, const model::Footprint& cells, const Storage* owner = nullptr)
      : name(label), device(place), footprint(cells), storage(owner) {}

  const char* name;
  Device device;
  model::Footprint footprint;
  const Storage* storage;
};

/// Each check throws an Error whose message starts with the operation's name.
class Checks {
 public:
  explicit constexpr Checks(const char* operation) : operation_(operation) {}

  template <class... Values>
  [[noreturn]] void fail(ErrorCode code, fmt::format_string<const Values&...> message, const Values&... values) const {
    raise(code, message, fmt::make_format_args(values...));
  }

  void not_negative(const char* name, Index value) const;
  /// `reason` completes "x is 3 x 1, but must be 2 x 1 ...", as in "to match b".
  void shape(const Argument& argument, Index rows, Index columns, const char* reason) const;
  void same_device(const Argument& first, const Argument& second) const;
  /// No reset of its device has taken its memory. written() and distinct_elements() check this too.
  void not_lost(const char* name, bool is_lost) const;
  /// An input holds values.
  void written(const Argument& input) const;
  /// No two elements of an output share an address.
  void distinct_elements(const Argument& output) const;
  void disjoint(const Argument& input, const Argument& output) const;
  /// The same, but the two may also be one operand, element for element.
  void disjoint_or_same(const Argument& input, const Argument& output) const;
  /// The caller's own memory: not null, aligned, and within the device's reach as far as that can be known.
  void addressable(const Argument& argument, const void* pointer, std::size_t alignment) const;

 private:
  [[noreturn]] void raise(ErrorCode code, fmt::string_view message, fmt::format_args values) const;
  void refuse_overlap(const Argument& input, const Argument& output, const char* fix) const;

  const char* operation_;
};

/// After a wait: throws the first fault that this thread's queued calls found in their data.
void throw_pending_fault(backend::Backend& backend);

/// Every element of one is the same element of the other.
bool same_elements(const Argument& first, const Argument& second);

}  // namespace plumbline::detail
