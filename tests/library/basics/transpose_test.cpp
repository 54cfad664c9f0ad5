#include "library/support/placed.hpp"

#include <cstring>

namespace plumbline::test {
namespace {

struct Shape {
  Index rows;
  Index columns;
};

/// From this many elements on, a GPU works in tiles.
constexpr Index large = 280'000;

/// Square, skinny and in between, with up to `area` elements; if that is `large`, with about as many.
Shape any_shape(Trial& trial, Index area) {
  const Index shorter = trial.size(static_cast<Index>(std::sqrt(area)));
  Index longer = area / shorter;
  if (area < large) longer = trial.one_in(2) ? trial.size(longer) : trial.between(1, longer);
  const Shape shape = trial.one_in(2) ? Shape{shorter, longer} : Shape{longer, shorter};
  trial.note("{} x {}", shape.rows, shape.columns);
  return shape;
}

template <class T> void try_transpose(Device device, Trial& trial, Index area) {
  const auto [rows, columns] = any_shape(trial, area);
  const Table values = Table::random(trial, precision_of<T>, rows, columns);
  const bool plain = trial.one_in(3);
  const Placed<T> a(device, values, plain ? Placement{} : Placement::input(trial, "a"));
  const Placed<T> result(device, Table(columns, rows, not_a_number),
                         plain ? Placement{} : Placement::output(trial, "result"));
  transpose(a.in(), result.out());
  trial.expect(identical(result.read(trial), values.transposed()));
}

SCALAR_TEST(Transpose, OfAnyShapeAndStrides) {
  sweep(150, [&](Trial& trial) { try_transpose<T>(device, trial, 20'000); });
  sweep(24, [&](Trial& trial) { try_transpose<T>(device, trial, large); });
}

template <class T> void try_add(Device device, Trial& trial, Index area) {
  constexpr Precision precision = precision_of<T>;
  const Shape shape = any_shape(trial, area);
  const Value alpha = precision.scalar(trial);
  const Value beta = precision.scalar(trial);
  const auto operand = [&](Value scalar) {
    if (scalar == 0.0) return Table(shape.rows, shape.columns, not_a_number);
    return Table::random(trial, precision, shape.rows, shape.columns);
  };
  const Table a_values = operand(alpha);
  const Table b_values = operand(beta);
  const char target = trial.among({'a', 'b', 'c', 'c'});
  trial.note("{} = {} a + {} b", target, to_text(alpha), to_text(beta));
  const Placed<T> a(device, a_values, (target == 'a' ? Placement::output : Placement::input)(trial, "a"));
  const Placed<T> b(device, b_values, (target == 'b' ? Placement::output : Placement::input)(trial, "b"));
  const Placed<T> c(device, operand(0), Placement::output(trial, "c"));
  const Placed<T>& sum = *std::array{&a, &b, &c}[target - 'a'];
  add(narrow<T>(alpha), a.in(), narrow<T>(beta), b.in(), sum.out());
  Sums want(shape.rows, shape.columns);
  want.add(alpha, a_values);
  want.add(beta, b_values);
  trial.expect(want.match(sum.read(trial), precision));
}

SCALAR_TEST(Transpose, AddsAnyShapeAndStrides) {
  sweep(150, [&](Trial& trial) { try_add<T>(device, trial, 10'000); });
  sweep(16, [&](Trial& trial) { try_add<T>(device, trial, large); });
}

SCALAR_TEST(Transpose, SquaresInPlace) {
  sweep(40, [&](Trial& trial) {
    const Index n = trial.size(600);
    trial.note("{0} x {0}", n);
    const Table values = Table::random(trial, precision_of<T>, n, n);
    const Placed<T> a(device, values, Placement::output(trial, "a"));
    transpose_in_place(a.out());
    trial.expect(identical(a.read(trial), values.transposed()));
  });
}

template <class T> void try_in_place(Device device, Trial& trial, Index area) {
  const auto factor = trial.among<Index>({1, 1, 2, 3, 8});  // Sizes with a common factor take another path.
  const Shape shape = any_shape(trial, area / factor / factor);
  const Placement placement{.order = trial.among({Order::row_major, Order::column_major}),
                            .misalignment = trial.between(0, 1)};
  trial.note("both times {}, by rows {}, misaligned {}", factor, placement.order == Order::row_major,
             placement.misalignment);
  const Table values = Table::random(trial, precision_of<T>, factor * shape.rows, factor * shape.columns);
  const Placed<T> a(device, values, placement);
  trial.expect(identical(to_table(transpose_in_place(a.out())), values.transposed()));
  std::ignore = a.read(trial);
}

SCALAR_TEST(Transpose, RectanglesInPlace) {
  sweep(80, [&](Trial& trial) { try_in_place<T>(device, trial, 10'000); });
  sweep(6, [&](Trial& trial) { try_in_place<T>(device, trial, 600'000); });
}

SCALAR_TEST(Transpose, KeepsEveryBit) {
  sweep(10, [&](Trial& trial) {
    const auto [rows, columns] = any_shape(trial, 5000);
    // Signalling NaNs with payloads, negative zeros and subnormals, in either precision.
    std::vector<std::uint32_t> words(rows * columns * sizeof(T) / 4);
    for (std::uint32_t& word : words) word = trial.among<std::uint32_t>({0, 1, 0x80000000, 0x7ff00001, 0x7f800001});
    std::vector<T> values(rows * columns);
    std::memcpy(static_cast<void*>(values.data()), words.data(), words.size() * 4);
    const auto result = transpose(Matrix<T>(device, rows, columns, values, Order::row_major));
    const bool same = std::memcmp(result.to_host(Order::column_major).data(), words.data(), words.size() * 4) == 0;
    trial.expect(testing::AssertionResult(same) << "bits changed");
  });
}

SCALAR_TEST(Transpose, CopiesBetweenDevices) {
  sweep(40, [&](Trial& trial) {
    const auto [rows, columns] = any_shape(trial, 3000);
    const Table values = Table::random(trial, precision_of<T>, rows, columns);
    const Placed<T> source(Device::cpu(), values, Placement::input(trial, "source"));
    const Placed<T> there(device, Table(rows, columns), Placement::output(trial, "there"));
    const Placed<T> back(Device::cpu(), Table(rows, columns), Placement::output(trial, "back"));
    copy(source.in(), there.out());
    copy(there.in(), back.out());
    trial.expect(identical(there.read(trial), values));
    trial.expect(identical(back.read(trial), values));
  });
}

DEVICE_TEST(Transpose, InPlaceKeepsTheOrderOfAMatrix) {
  const std::vector<double> flat{1, 2, 3, 4, 5, 6};
  Matrix<double> a(device, 2, 3, flat, Order::row_major);
  const double* memory = a.data();
  transpose_in_place(a);
  EXPECT_EQ(a.data(), memory);
  EXPECT_EQ(a.row_stride(), 2);
  EXPECT_EQ(a.to_host(Order::column_major), flat);
}

DEVICE_TEST(Transpose, AddsBroadcastRowsAndColumns) {
  const Vector<double> v(device, {1, 2, 3});
  const auto sum = add(10, view(device, v.data(), 3, 2, Strides{1, 0}), 1, view(device, v.data(), 3, 2, Strides{0, 1}));
  EXPECT_EQ(sum.to_host(Order::row_major), (std::vector<double>{11, 12, 21, 22, 31, 32}));
}

DEVICE_TEST(Transpose, ConjugatesInPlace) {
  Matrix<Value> a(device, {{{1, 2}, {3, 4}}});
  copy(transposed(adjoint(a)), a);
  EXPECT_EQ(a.to_host(Order::row_major), (std::vector<Value>{{1, -2}, {3, -4}}));
}

DEVICE_TEST(Transpose, RefusesMistakes) {
  Matrix<double> a(device, {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
  Matrix<double> wide(device, 2, 3);
  const auto blank = Matrix<double>::uninitialized(device, 3, 3);
  EXPECT_REFUSAL(transpose(blank), never_written, "a was never written");
  EXPECT_REFUSAL(add(1, a, 1, blank), never_written, "b was never written");
  EXPECT_REFUSAL(transpose(a, wide), shape_mismatch, "result is 2 x 3, but must be 3 x 3");
  EXPECT_REFUSAL(add(1, wide, 1, transposed(wide)), shape_mismatch, "transposed() view would fit");
  EXPECT_REFUSAL(copy(a, wide), shape_mismatch, "target is 2 x 3");
  EXPECT_REFUSAL(transpose(a, a), overlap, "transpose_in_place");
  EXPECT_REFUSAL(add(1, transposed(a), 0, blank, a), overlap, "the output c overlaps the input a");
  EXPECT_REFUSAL(copy(a.row(1), a.column(2)), overlap, "target[1] lies on source[2]");
  EXPECT_REFUSAL(copy(wide, view(device, a.data(), 2, 3, Strides{1, 1})), overlap, "share an address");
  EXPECT_REFUSAL(transpose_in_place(a.block(0, 0, 2, 3)), invalid_argument, "no padding");
  EXPECT_EQ(a.to_host(Order::row_major), (std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8, 9}));
}

DEVICE_TEST(Transpose, AllowsWhatOnlyLooksWrong) {
  Matrix<double> a(device, {{1, 2}, {3, 4}});
  add(2, a, 0, Matrix<double>::uninitialized(device, 2, 2), a);
  copy(a.row(0), a.row(1));  // They interleave, but share nothing.
  EXPECT_EQ(a.to_host(Order::row_major), (std::vector<double>{2, 4, 2, 4}));
  EXPECT_EQ(transpose(Matrix<double>::uninitialized(device, 0, 5)).rows(), 5);
}

}  // namespace
}  // namespace plumbline::test
