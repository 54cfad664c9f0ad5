#include "library/support/placed.hpp"

namespace plumbline::test {
namespace {

SCALAR_TEST(CheckedBand, RefusesDataInAnyCornerCellAndNothingElse) {
  sweep(60, [&](Trial& trial) {
    const Index rows = trial.size(12);
    const Index columns = trial.size(12);
    const Bandwidths band{trial.between(0, 5), trial.between(0, 5)};
    const bool by_rows = trial.one_in(2);
    const Index width = band.lower + band.upper + 1;
    const Index leading = width + trial.between(0, 2);
    trial.note("{} x {}, band {} and {}, by rows {}", rows, columns, band.lower, band.upper, by_rows);
    std::vector<T> array(leading * (by_rows ? rows : columns), 5);
    std::vector<Index> corners;
    for (Index k = 0; k < std::ssize(array); ++k) {
      const Index other = k / leading + k % leading - (by_rows ? band.lower : band.upper);
      if (k % leading >= width || (other >= 0 && other < (by_rows ? columns : rows))) continue;
      corners.push_back(k);
      array[k] = narrow<T>(trial.among<Value>({0, not_a_number}));
    }
    const auto dense = [&](auto make) {
      const Vector<T> memory(device, array);
      const Order order = by_rows ? Order::row_major : Order::column_major;
      return to_table(make(device, memory.data(), rows, columns, band, order, leading).to_dense());
    };
    trial.expect(identical(dense(BandMatrix<T>::checked_view), dense(BandMatrix<T>::view)));
    if (corners.empty()) return;
    const Index filled = corners[trial.between(0, std::ssize(corners) - 1)];
    array[filled] = 1e-30F;
    trial.expect(refuses([&] { dense(BandMatrix<T>::checked_view); }, ErrorCode::invalid_structure,
                         fmt::format("data[{}] is not 0", filled)));
  });
}

DEVICE_TEST(CheckedBand, RefusesOtherPackings) {
  // One 4 x 4 matrix with two diagonals below the main one and one above.
  const Vector<double> by_diagonals(device, {0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 0, 4, 4, 0, 0});
  const Vector<double> by_rows(device, {0, 0, 2, 1, 0, 3, 2, 1, 4, 3, 2, 1, 4, 3, 2, 0});
  const auto checked = [&](const Vector<double>& array, Order order) {
    return BandMatrix<double>::checked_view(device, array.data(), 4, 4, {2, 1}, order, 4);
  };
  EXPECT_REFUSAL(checked(by_rows, Order::column_major), invalid_structure, "check the Order");
  EXPECT_REFUSAL(checked(by_diagonals, Order::row_major), invalid_structure, "from_diagonals()");
  EXPECT_EQ(checked(by_rows, Order::row_major).to_dense().column(0).to_host(), (std::vector<double>{2, 3, 4, 0}));

  // One of order 6, again diagonal by diagonal.
  const Vector<double> example(device, {0, 1, 3, 5, 7, 9, 0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 0, 2, 4, 6, 8, 0, 0});
  EXPECT_REFUSAL(BandMatrix<double>::checked_view(device, example.data(), 6, 6, {2, 1}, Order::column_major, 4),
                 invalid_structure, "data[19]");
}

}  // namespace
}  // namespace plumbline::test
