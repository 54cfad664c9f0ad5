// One problem of a call, with its operands as dense matrices of T: double, or Number if anything in it is complex.
#pragma once

#include "checker/contracts/sparse_entries.hpp"

namespace plumbline::reference {

using contracts::Call;
using contracts::Op;
using contracts::Operand;
using contracts::Operation;
using contracts::Role;
using model::Index;
using model::Number;

template <class T> T from_number(Number value) {
  if constexpr (std::is_same_v<T, double>) {
    return value.real();
  } else {
    return value;
  }
}

template <class T> T conjugate(T value) { return from_number<T>(std::conj(value)); }

/// Of a routine's real and complex forms, the one for T.
template <class T, class Real, class Complex> auto pick(Real real, Complex complex) {
  if constexpr (std::is_same_v<T, double>) {
    return real;
  } else {
    return complex;
  }
}

/// In place of LAPACK's info, for a matrix that is not finite. The results are then NaN, as on a GPU.
inline constexpr int not_finite = -1;

/// Column-major, with no padding.
template <class T> struct Dense {
  Dense(Index row_count, Index column_count) : rows(row_count), columns(column_count), values(rows * columns) {}

  T& operator()(Index row, Index column = 0) { return values[row + column * rows]; }
  T operator()(Index row, Index column = 0) const { return values[row + column * rows]; }
  T* data() { return values.data(); }
  [[nodiscard]] int leading() const { return static_cast<int>(std::max<Index>(1, rows)); }
  /// LAPACK's iterations may hang or overrun their arrays on anything else.
  [[nodiscard]] bool is_finite() const { return std::ranges::all_of(values, model::is_finite); }

  Index rows;
  Index columns;
  std::vector<T> values;
};

template <class... T> void spoil(Dense<T>&... results) { (std::ranges::fill(results.values, std::nan("")), ...); }

/// Calls visit(row, column, address) for each cell.
template <class Visit> void for_each_cell(const model::Footprint& cells, Visit visit) {
  for (Index j = cells.first_column(); j < cells.end_column(); ++j)
    for (Index i = cells.first_row(j); i < cells.end_row(j); ++i) visit(i, j, reinterpret_cast<void*>(cells.at(i, j)));
}

/// Zero wherever `cells` has none.
template <class T> Dense<T> load_dense(const model::Footprint& cells, model::Element element) {
  Dense<T> matrix(cells.rows, cells.columns);
  for_each_cell(cells,
                [&](Index i, Index j, const void* cell) { matrix(i, j) = from_number<T>(model::load(element, cell)); });
  return matrix;
}

struct Problem {
  const Call& call;
  Index batch;

  [[nodiscard]] bool is_complex() const;
  /// The n-th operand that holds data, in the contract's order.
  [[nodiscard]] const Operand& data(int n) const;
  [[nodiscard]] Index option(std::string_view name) const { return call.arguments.value(name); }
  /// A scalar passed by value, by pointer, or as an argument that is also written.
  [[nodiscard]] Number scalar(std::string_view name) const;
  /// Stores one value, if the call has such an output.
  void set(const Operand* output, Number value) const;
  void set(std::string_view name, Number value) const { set(call.find(name), value); }
  /// Stores `value` in the info that reports failures, and 0 in one that does not.
  void set_info(Index value) const;
  /// Of a sparse call.
  [[nodiscard]] const contracts::Sparse& matrix() const {
    return call.sparse.value();  // NOLINT(*-optional-access): it throws.
  }
  [[nodiscard]] model::SparseStructure structure() const { return structure(matrix()); }
  [[nodiscard]] model::SparseStructure structure(const contracts::Sparse& of) const;

  template <class T> [[nodiscard]] Dense<T> read(const Operand& operand) const {
    return load_dense<T>(operand.member(batch), operand.element);
  }

  /// Writes those of the operand's cells that `matrix` has.
  template <class T> void write(const Operand* operand, const Dense<T>& matrix) const {
    if (operand == nullptr || !operand->writes()) return;
    const bool real_diagonal = operand->structure == contracts::Structure::hermitian;
    for_each_cell(operand->member(batch), [&](Index i, Index j, void* cell) {
      if (i < matrix.rows && j < matrix.columns)
        model::store(operand->element, cell,
                     real_diagonal && i == j ? Number(std::real(matrix(i, j))) : Number(matrix(i, j)));
    });
  }
};

/// Calls step(a) with the call's first matrix, as a Dense<T>&, and stores the info that it gives.
template <class Step> void on_first_matrix(const Problem& problem, Step step) {
  const auto run = [&](auto a) { problem.set_info(step(a)); };
  problem.is_complex() ? run(problem.read<Number>(problem.data(0))) : run(problem.read<double>(problem.data(0)));
}

#define OPERATION(name, reference, ...) void reference(const Problem& problem);  // NOLINT(*-redundant-declaration)
#include "checker/contracts/operations/all.def"

}  // namespace plumbline::reference
