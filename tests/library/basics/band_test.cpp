#include "library/support/product.hpp"

namespace plumbline::test {
namespace {

struct RandomBand {
  RandomBand(Trial& trial, Precision precision, Index most_rows, Index most_diagonals, Index most_entries) {
    const Index diagonals = trial.size(most_diagonals);
    band.lower = trial.among<Index>({0, diagonals / 2, diagonals - 1, trial.between(0, diagonals - 1)});
    band.upper = diagonals - 1 - band.lower;
    const Index most = std::min(most_rows, most_entries / diagonals);
    rows = trial.one_in(2) ? trial.size(most) : trial.between(1, most);
    columns = trial.one_in(2) ? rows : trial.between(1, most);
    trial.note("{} x {}, lower {}, upper {}", rows, columns, band.lower, band.upper);
    for (Index j = 0; j < columns; ++j)
      for (Index i = std::max<Index>(0, j - band.upper); i < std::min(rows, j + band.lower + 1); ++i)
        entries.push_back({i, j, precision.random(trial)});
  }

  /// The band array as the columns of a table, with NaN in its corners.
  [[nodiscard]] Table packed(Order order) const {
    const bool by_rows = order == Order::row_major;
    Table array(band.lower + band.upper + 1, by_rows ? rows : columns, not_a_number);
    for (const auto& [i, j, value] : entries)
      (by_rows ? array(band.lower + j - i, i) : array(band.upper + i - j, j)) = value;
    return array;
  }

  [[nodiscard]] Table dense() const {
    Table table(rows, columns);
    for (const auto& [i, j, value] : entries) table(i, j) = value;
    return table;
  }

  Index rows;
  Index columns;
  Bandwidths band;
  Entries entries;
};

template <class T> void try_view(Device device, Trial& trial, Index most_diagonals, Index most_entries) {
  const RandomBand a(trial, precision_of<T>, most_entries / 4, most_diagonals, most_entries);
  const Order order = trial.one_in(3) ? Order::row_major : Order::column_major;
  const Placement placement{.padding = trial.among<Index>({0, 0, 0, 1, 3, 20}),
                            .misalignment = trial.among<Index>({0, 0, 1, 3})};
  trial.note("by rows {}, padding {}, misaligned {}", order == Order::row_major, placement.padding,
             placement.misalignment);
  const Placed<T> array(device, a.packed(order), placement);
  const auto band =
      BandMatrix<T>::view(device, array.in().data(), a.rows, a.columns, a.band, order, array.in().column_stride());
  try_product(trial, band, a.entries);
}

SCALAR_TEST(Band, MultipliesAnyShape) {
  sweep(200, [&](Trial& trial) { try_view<T>(device, trial, 200, 10'000); });
}

SCALAR_TEST(Band, MultipliesLongAndWideBands) {
  sweep(20, [&](Trial& trial) { try_view<T>(device, trial, 700, 500'000); });
  sweep(2, [&](Trial& trial) { try_view<T>(device, trial, 1 << 16, 1'500'000); });
}

SCALAR_TEST(Band, PacksDenseMatricesAndDiagonals) {
  sweep(30, [&](Trial& trial) {
    const RandomBand a(trial, precision_of<T>, 80, 12, 1000);
    const Table dense = a.dense();
    const Placed<T> placed(device, dense, Placement::input(trial, "dense"));
    const auto narrowest = BandMatrix<T>::from_dense(placed.in());
    const Bandwidths reach{std::min(a.band.lower, a.rows - 1), std::min(a.band.upper, a.columns - 1)};
    trial.expect(testing::AssertionResult(narrowest.bandwidths() == reach) << "wrong bandwidths");

    std::vector<BandDiagonal<T>> diagonals;
    for (Index offset = -reach.lower; offset <= reach.upper; ++offset) diagonals.push_back({offset, {}});
    for (const auto& [i, j, value] : a.entries) diagonals[j - i + reach.lower].values.push_back(narrow<T>(value));

    for (const auto& band : {narrowest, BandMatrix<T>::from_dense(placed.in(), a.band),
                             BandMatrix<T>::from_diagonals(device, a.rows, a.columns, diagonals)}) {
      trial.expect(identical(to_table(band.to_dense()), dense));
      trial.expect(identical(to_table(adjoint(adjoint(band).to_dense())), dense));
      try_product(trial, band, a.entries);
    }
  });
}

DEVICE_TEST(Band, WithoutColumnsScalesTheOutput) {
  Vector<double> y(device, {1, 2});
  multiply(BandMatrix<double>::from_dense(Matrix<double>(device, 2, 0)), Vector<double>(device, 0), y, {.beta = 3});
  EXPECT_EQ(y.to_host(), (std::vector<double>{3, 6}));
}

DEVICE_TEST(Band, RefusesMistakes) {
  using Band = BandMatrix<double>;
  const Matrix<double> dense(device, {{1, 0, 0}, {2, 3, 4}, {0, 0, 5}});
  EXPECT_REFUSAL(Band::from_dense(dense, {1, 0}), invalid_structure, "dense(1, 2) is not 0");
  EXPECT_REFUSAL(Band::from_dense(dense, {-1, 1}), invalid_argument, "bandwidths.lower is -1");
  EXPECT_REFUSAL(Band::from_dense(Matrix<double>::uninitialized(device, 2, 2)), never_written, "dense");
  EXPECT_REFUSAL(Band::from_diagonals(device, 3, 3, {{1, {1, 2, 3}}}), shape_mismatch, "has 3 values");
  EXPECT_REFUSAL(Band::from_diagonals(device, 3, 3, {{3, {}}}), invalid_argument, "offset 3 lies outside");
  EXPECT_REFUSAL(Band::from_diagonals(device, 2, 2, {{1, {1}}, {1, {2}}}), invalid_argument, "listed twice");

  Vector<double> array(device, 9);
  EXPECT_REFUSAL(Band::view(device, array.data(), 3, 3, {1, 1}, Order::column_major, 2), invalid_argument,
                 "leading_dimension is 2");
  EXPECT_REFUSAL(Band::view(device, nullptr, 3, 3, {1, 1}, Order::column_major, 3), invalid_argument, "data is null");
  const auto a = Band::view(device, array.data(), 3, 3, {1, 1}, Order::column_major, 3);
  Vector<double> x(device, 3);
  auto blank = Vector<double>::uninitialized(device, 3);
  EXPECT_REFUSAL(multiply(a, array), shape_mismatch, "x is 9 x 1, but must be 3 x 1");
  EXPECT_REFUSAL(multiply(a, x, array), shape_mismatch, "y is 9 x 1");
  EXPECT_REFUSAL(multiply(a, x, x), overlap, "y[0] lies on x[0]");
  EXPECT_REFUSAL(multiply(a, x, array.segment(0, 3)), overlap, "overlaps the input A");
  EXPECT_REFUSAL(multiply(a, blank), never_written, "x was never written");
  EXPECT_REFUSAL(multiply(a, x, blank, {.beta = 1}), never_written, "y was never written");
}

}  // namespace
}  // namespace plumbline::test
