// One call of the C API: its arguments become the library's views, and its exceptions a status.
#pragma once

#include "library/backend/backend.hpp"
#include "library/operations/checks.hpp"

#include <plumbline/plumbline.h>
#include <plumbline/transpose.hpp>

#include <functional>
#include <vector>

namespace plumbline::c {

/// Runs the action, and keeps the message of what it throws for plumbline_last_error().
plumbline_status guarded(const std::function<void()>& action) noexcept;

/// An array under the name of its parameter.
struct Named {
  const char* name;
  plumbline_array array;
};

class Call {
 public:
  Call(const char* operation, plumbline_device handle);

  [[nodiscard]] const detail::Checks& checks() const { return checks_; }
  [[nodiscard]] Device device() const { return device_; }

  /// Calls action(T{}) with the element type of the array.
  template <class Action> void with_type_of(const Named& named, Action action) const {
    if (named.array.type == PLUMBLINE_FLOAT) return action(float{});
    if (named.array.type == PLUMBLINE_DOUBLE) return action(double{});
    if (named.array.type == PLUMBLINE_COMPLEX_FLOAT) return action(std::complex<float>{});
    if (named.array.type == PLUMBLINE_COMPLEX_DOUBLE) return action(std::complex<double>{});
    refuse_type(named, "float, double or complex");
  }

  void require_type(const Named& named, plumbline_type type) const;
  [[noreturn]] void refuse_type(const Named& named, const char* wanted) const;
  /// `value` must be an enumerator from `first` to `last`.
  void require_among(const char* name, int value, int first, int last, const char* choices) const;

  template <class T> [[nodiscard]] T scalar(const char* name, plumbline_scalar value) const;

  /// A view of the caller's memory, on the host or on the GPU, wherever that is.
  template <class T> [[nodiscard]] MatrixView<T> in_place(const Named& named) const;
  /// The array on the call's device: a view if it is there, else a copy.
  template <class T> [[nodiscard]] MatrixView<T> input(const Named& named);

  enum class Output {
    written,         ///< Apart from the inputs, and not read.
    updated,         ///< Apart from the inputs, and read too.
    may_be_an_input  ///< Not read under this name.
  };
  /// Calls compute(view) for the output, then copies it back and waits, as far as either is needed. Comes after
  /// every input().
  template <class T>
  void finish(const Named& named, Output kind, const std::function<void(const MatrixView<T>&)>& compute);

 private:
  detail::Checks checks_;
  Device device_;
  bool waits_;
  std::vector<detail::Argument> copied_inputs_;
};

}  // namespace plumbline::c
