// One call of the C API: its arguments become the library's views, and its exceptions a status.
#pragma once

#include "library/backend/backend.hpp"
#include "library/operations/checks.hpp"

#include <plumbline/plumbline.h>
#include <plumbline/least_squares.hpp>
#include <plumbline/transpose.hpp>
#include <plumbline/triangular.hpp>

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

  template <class Action> void with_type(const char* name, plumbline_type type, Action action) const {
    with_type_of({name, plumbline_matrix(type, nullptr, 0, 0, PLUMBLINE_COLUMN_MAJOR)}, action);
  }

  void require_result(const void* result) const;
  void require_type(const Named& named, plumbline_type type) const;
  [[noreturn]] void refuse_type(const Named& named, const char* wanted) const;
  /// `value` must be an enumerator from `first` to `last`.
  void require_among(const char* name, int value, int first, int last, const char* choices) const;

  [[nodiscard]] Diagonal diagonal(plumbline_diagonal value) const;
  template <class T> [[nodiscard]] T scalar(const char* name, plumbline_scalar value) const;

  /// A view of the caller's memory, on the host or on the GPU, wherever that is.
  template <class T> [[nodiscard]] MatrixView<T> in_place(const Named& named) const;
  /// The array on the call's device: a view if it is there, else a copy.
  template <class T> [[nodiscard]] MatrixView<T> input(const Named& named);
  /// The same for an input that the output may never be, not even element for element.
  template <class T> [[nodiscard]] MatrixView<T> kept_input(const Named& named) {
    kept_inputs_.emplace_back(named.name, in_place<T>(named).dense());
    return input<T>(named);
  }
  /// The only column of an array.
  template <class T> [[nodiscard]] VectorView<T> vector(const char* name, const MatrixView<T>& array) const {
    checks_.shape({name, array.dense()}, array.rows(), 1, "as a vector is");
    return array.column(0);
  }
  /// The caller's memory for a result that is copied there at the end. It has this shape, and shares nothing with the
  /// inputs or with earlier outputs. Comes after every kept_input().
  template <class T> [[nodiscard]] MatrixView<T> output(const Named& named, Index rows, Index columns);

  enum class Output {
    written,         ///< Apart from the inputs, and not read.
    updated,         ///< Apart from the inputs, and read too.
    may_be_an_input  ///< Not read under this name.
  };
  /// Calls compute(view) for the output, then copies it back and waits, as far as either is needed. Comes after
  /// every input().
  template <class T>
  void finish(const Named& named, Output kind, const std::function<void(const MatrixView<T>&)>& compute);

  /// y = alpha A x + beta y, by multiply(x, y, scaling).
  template <class T, class Multiply>
  void product(plumbline_scalar alpha, plumbline_array x, plumbline_scalar beta, plumbline_array y, Multiply multiply) {
    const Scaling<T> scaling{scalar<T>("alpha", alpha), scalar<T>("beta", beta)};
    const auto vectors = input<T>({"x", x});
    finish<T>({"y", y}, scaling.beta == T{0} ? Output::written : Output::updated,
              [&](const auto& out) { multiply(vectors, out, scaling); });
  }

 private:
  template <class T> [[nodiscard]] MatrixView<T> writable(const Named& named) const;

  detail::Checks checks_;
  Device device_;
  bool waits_;
  std::vector<detail::Argument> copied_inputs_;
  std::vector<detail::Argument> kept_inputs_;  ///< and outputs that output() has given
};

plumbline_fit to_fit(const LeastSquaresInfo& info);

}  // namespace plumbline::c
