// A band in a device's memory, in any of the forms that a BandMatrix can view.
#pragma once

#include "library/support/placed.hpp"

namespace plumbline::test {

/// LAPACK's band array, with NaN in its corners.
struct BandTable {
  BandTable(Index size, Bandwidths widths)
      : order(size), band(widths), cells(band.lower + band.upper + 1, size, not_a_number) {}

  Value& operator()(Index i, Index j) { return cells(band.upper + i - j, j); }

  template <class Visit> void for_each(const Visit& visit) {
    for (Index j = 0; j < order; ++j) {
      const Index last = std::min(order - 1, j + band.lower);
      for (Index i = std::max<Index>(0, j - band.upper); i <= last; ++i) visit(i, j, (*this)(i, j));
    }
  }

  Index order;
  Bandwidths band;
  Table cells;
};

/// The memory holds the matrix, its transpose or its adjoint, with or without padding.
template <class T> class PlacedBand {
 public:
  PlacedBand(Trial& trial, Device device, BandTable table)
      : form_(trial.between(0, 2)),
        table_(form_ == 0 ? table : flipped(table, form_ == 2)),
        array_(device, table_.cells, {.padding = trial.among({0, 0, 3})}) {
    trial.note("bandwidths {} and {}, form {}", table.band.lower, table.band.upper, form_);
  }

  [[nodiscard]] BandMatrix<T> matrix() const {
    const MatrixView<const T> array = array_.in();
    const auto stored = BandMatrix<T>::view(array.device(), array.data(), table_.order, table_.order, table_.band,
                                            Order::column_major, std::max(array.rows(), array.column_stride()));
    if (form_ == 0) return stored;
    return form_ == 1 ? transposed(stored) : adjoint(stored);
  }

 private:
  static BandTable flipped(BandTable& table, bool conjugate) {
    BandTable result(table.order, {table.band.upper, table.band.lower});
    table.for_each([&](Index i, Index j, Value value) { result(j, i) = conjugate ? std::conj(value) : value; });
    return result;
  }

  Index form_;
  BandTable table_;
  Placed<T> array_;
};

}  // namespace plumbline::test
