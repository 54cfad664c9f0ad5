// A Table in a device's memory, with awkward strides, amid guard cells that hold NaN.
#pragma once

#include "library/support/table.hpp"

namespace plumbline::test {

struct Placement {
  Order order = Order::column_major;
  Index padding = 0;        ///< Cells between one column (or row) and the next.
  Index step = 1;           ///< From one element of a column (or row) to the next; may be negative.
  Index misalignment = 0;   ///< Cells from a 64-byte boundary.
  bool conjugated = false;  ///< The memory holds the conjugates, and the view undoes that.

  /// Mostly what BLAS would take, and sometimes anything. Notes the choice under `name`.
  static Placement output(Trial& trial, const char* name);
  static Placement input(Trial& trial, const char* name);
};

template <class T> class Placed {
 public:
  Placed(Device device, const Table& values, Placement placement = {});

  [[nodiscard]] MatrixView<const T> in() const;
  [[nodiscard]] MatrixView<T> out() const { return view_; }

  /// Waits, and fails the trial if a guard cell has changed.
  [[nodiscard]] Table read(Trial& trial) const;

 private:
  Vector<T> memory_;
  MatrixView<T> view_;
  bool conjugated_;
};

/// The elements of any matrix or vector.
template <class T, int Rank> Table to_table(const Operand<T, Rank>& operand) {
  Table table(operand.rows(), operand.columns());
  std::ranges::copy(operand.to_host(Order::column_major), table.cells.begin());
  return table;
}

}  // namespace plumbline::test
