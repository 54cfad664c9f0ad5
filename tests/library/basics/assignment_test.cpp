// Assigning to a temporary view copies elements; assigning to a named one turns it to other elements.
#include "library/support/placed.hpp"

#include <optional>
#include <ranges>

namespace plumbline::test {
namespace {

using Values = std::vector<double>;
using Column = VectorView<double>;
using Input = MatrixView<const double>;

// What cannot copy does not compile.
static_assert(!std::is_assignable_v<VectorView<const double>, Column> && !std::is_assignable_v<Input, Input>);
static_assert(!std::is_assignable_v<const Column, Column> && !std::is_assignable_v<const Column&, Column>);
static_assert(!std::is_assignable_v<Column, Input> && !std::is_assignable_v<Column, VectorView<float>>);
static_assert(!std::is_assignable_v<Column&, Vector<double>&>);
template <class A> constexpr bool needs_a_name = !std::is_assignable_v<A, A> && std::is_assignable_v<A&, A>;
static_assert(needs_a_name<Matrix<double>> && needs_a_name<Vector<double>> && needs_a_name<TriangularView<double>> &&
              needs_a_name<BandMatrix<double>> && needs_a_name<CsrMatrix<double>>);
// Swapping through temporary views would lose a row.
constexpr auto row_of = [](const MatrixView<double>& a) { return a.row(0); };
static_assert(!std::permutable<
              std::ranges::iterator_t<decltype(std::span<MatrixView<double>>() | std::views::transform(row_of))>>);
static_assert(std::copyable<Column> && std::copyable<Input> && std::is_nothrow_move_assignable_v<Column>);

SCALAR_TEST(Assignment, CopiesIntoEveryKindOfTemporaryView) {
  const Matrix<T> a(device, {{1, 2}, {3, 4}});
  Matrix<T> source = a;
  const auto after = [&](const std::function<void(Matrix<T>&)>& assign) {
    Matrix<T> x(device, 2, 2);
    assign(x);
    return x.to_host(Order::row_major);
  };
  using Cells = std::vector<T>;
  EXPECT_EQ(after([&](auto& x) { x.row(0) = a.row(1); }), (Cells{3, 4, 0, 0}));
  EXPECT_EQ(after([&](auto& x) { x.column(1) = source.row(0); }), (Cells{0, 1, 0, 2}));
  EXPECT_EQ(after([&](auto& x) { x.row(1).segment(1, 1) = Vector<T>(device, {7}); }), (Cells{0, 0, 0, 7}));
  EXPECT_EQ(after([&](auto& x) { x.block(0, 1, 2, 1) = source.block(0, 0, 2, 1); }), (Cells{0, 1, 0, 3}));
  EXPECT_EQ(after([&](auto& x) { x.view() = a; }), (Cells{1, 2, 3, 4}));
  EXPECT_EQ(after([&](auto& x) { transposed(x) = source.view(); }), (Cells{1, 3, 2, 4}));
  EXPECT_EQ(after([&](auto& x) { x.view().on(device) = adjoint(a); }), (Cells{1, 3, 2, 4}));
  EXPECT_EQ(after([&](auto& x) { view(device, x.data(), 2, 3) = a.column(1); }), (Cells{2, 0, 0, 4}));
  EXPECT_EQ(after([&](auto& x) { x.row(0) = x.row(1) = a.row(0); }), (Cells{1, 2, 1, 2}));
  EXPECT_EQ(after([&](auto& x) {
              const auto fixed = x.view();
              const auto named = source.row(0);
              fixed.row(1) = named;
            }),
            (Cells{0, 0, 1, 2}));

  Cells on_host(2);
  view(Device::cpu(), on_host.data(), 2) = a.column(0);
  EXPECT_EQ(on_host, (Cells{1, 3}));
}

DEVICE_TEST(Assignment, IsCheckedAsCopyIs) {
  Matrix<double> x(device, {{1, 2, 3}, {4, 5, 6}});
  auto blank = Vector<double>::uninitialized(device, 3);
  EXPECT_REFUSAL(x.row(0) = x.column(0), shape_mismatch, "target is 3 x 1");
  EXPECT_REFUSAL(x.row(0).segment(0, 2) = x.row(0).segment(1, 2), overlap, "lies on");
  EXPECT_REFUSAL(x.row(0) = blank, never_written, "source");
  x.row(0) = x.row(0);
  EXPECT_EQ(x.to_host(Order::row_major), (Values{1, 2, 3, 4, 5, 6}));
  blank.view() = x.row(1);
  EXPECT_EQ(blank.to_host(), (Values{4, 5, 6}));
}

DEVICE_TEST(Assignment, TurnsNamedViewsAndLeavesTheElements) {
  Matrix<double> a(device, {{3, 1, 4, 2}});
  std::vector<Column> columns;
  for (Index j = 0; j < 4; ++j) columns.insert(columns.begin(), a.column(j));
  const auto value = [](const Column& column) { return column.to_host()[0]; };
  std::ranges::sort(columns, {}, value);
  std::swap(columns[0], columns[3]);
  columns.erase(columns.begin() + 1);
  std::optional<Column> chosen = a.column(0);
  chosen = a.column(3);
  columns[1] = *chosen;
  EXPECT_EQ((Values{value(columns[0]), value(columns[1]), value(columns[2])}), (Values{4, 2, 1}));
  EXPECT_EQ(a.to_host(Order::row_major), (Values{3, 1, 4, 2}));
}

}  // namespace
}  // namespace plumbline::test
