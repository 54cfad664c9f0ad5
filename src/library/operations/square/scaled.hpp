// A square matrix with its rows and columns scaled, and one factorisation of that.
#pragma once

#include "library/backend/square.hpp"
#include "library/operations/layout.hpp"

namespace plumbline::detail::square {

using backend::Buffer;
using backend::Memory;
using backend::Temporary;

/// Which of a matrix's four forms a solve is with.
struct Form {
  bool transposed = false;
  bool conjugated = false;

  [[nodiscard]] Form adjoint() const { return {!transposed, !conjugated}; }
  template <class W> [[nodiscard]] In<W> of(In<W> a) const {
    a.conjugated = conjugated && backend::is_complex<W>;
    return transposed ? a.transposed() : a;
  }
};

enum class Method {
  lu,
  cholesky,
  qr,  ///< Its elements cannot grow. On the host only.
};

struct Recipe {
  Method method;
  Memory memory;
  double tolerance = 0;              ///< For asymmetry, as in backend::equilibrate.
  std::span<const int> exponents{};  ///< Of the rows and then of the columns. If empty, they are chosen.
};

/// W is double or its complex type, here and in the rest of this folder.
template <class W> class Scaled {
 public:
  /// Queues the work. `a` has any strides; if it is in `room`, an n x n matrix, it is scaled where it lies.
  Scaled(Backend& backend, In<W> a, const Recipe& recipe, Temporary<W> room = {});

  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] Index order() const { return s_.rows; }
  [[nodiscard]] Method method() const { return method_; }
  [[nodiscard]] bool is_lost() const { return exponents_.is_lost(); }

  [[nodiscard]] In<W> matrix(Form form) const { return form.of<W>(s_); }
  [[nodiscard]] const int* row_exponents(Form form) const {
    return exponents_.data() + (form.transposed ? order() : 0);
  }
  [[nodiscard]] const int* column_exponents(Form form) const { return row_exponents(form.adjoint()); }
  /// As in Recipe. Waits.
  [[nodiscard]] std::vector<int> exponents() const { return exponents_.to_host(); }
  /// The matrix as it was given, column by column, unless the survey says that digits are lost. Waits.
  [[nodiscard]] std::vector<W> unscaled() const;

  /// Queues out = matrix(form)^-1 v. Both are column-major.
  void solve(Form form, In<W> v, Out<W> out) const;

  /// The same as an operand. Not for Method::qr.
  [[nodiscard]] backend::Inverse<W> inverse(Form form) const;

  // These are for after a wait.

  [[nodiscard]] const backend::Survey& survey() const { return *survey_.data(); }
  /// As in backend::Conditioning.
  [[nodiscard]] double growth() const;

 private:
  void solve_by_qr(Form form, In<W> v, Out<W> out) const;
  /// v = Q v, or Q^H v.
  void reflect(bool adjoint, Out<W> v) const;

  Backend* backend_;
  Method method_;
  Temporary<W> s_;
  Buffer<W> factor_memory_;
  Out<W> factors_;
  Buffer<int> exponents_;
  Buffer<int> rows_;           // LU's permutation.
  std::vector<W> reflectors_;  // QR's scalars.
  Buffer<backend::Survey> survey_;
};

/// A copy on the host, column by column, of a matrix with any strides. Waits.
template <class W> std::vector<W> on_host(Backend& backend, In<W> a) {
  const Temporary<W> copy(backend, a.rows, a.columns);
  assign<W>(backend, copy, a);
  return copy.to_host();
}

}  // namespace plumbline::detail::square
