#include "library/support/workload.hpp"

namespace plumbline::test {
namespace {

Table random_table(Index rows, Index columns, double diagonal = 0) {
  Random random(rows);
  Table table = Table::random(random, precision_of<double>, rows, columns);
  for (Index i = 0; i < std::min(rows, columns); ++i) table(i, i) += diagonal;
  return table;
}

/// A full first row, which a GPU splits among its blocks, and a short cycle.
CsrMatrix<double> arrow(Device device, Index n) {
  std::vector<Triplet<double>> triplets;
  for (Index j = 0; j < n; ++j) triplets.insert(triplets.end(), {{0, j, 1.0 / (1 + j)}, {j, (j + 1) % n, 2}});
  return CsrMatrix<double>::from_triplets(device, n, n, triplets);
}

}  // namespace

Workload::Workload(Device device, Index n, Index sides)
    : triangle_(device, random_table(n, n, static_cast<double>(n))),
      b_(device, random_table(n, sides), {.step = -1}),
      band_(BandMatrix<double>::view(device, triangle_.in().data(), n, n, {2, 3}, Order::column_major, 6)),
      sparse_(transposed(arrow(device, n))),
      x_(device, n, sides),
      result_(device, sides, n) {}

void Workload::queue() {
  solve(lower(triangle_.in()), b_.in(), x_);
  multiply(band_, x_.column(0), x_.column(1));
  multiply(sparse_, x_.column(1), x_.column(0), {.beta = 1});
  multiply(transposed(sparse_), x_.column(0), x_.column(1), {.beta = 1});
  solve(upper(triangle_.in()), x_.column(1), x_.column(1));
  add(2, x_, -1, b_.in(), x_);
  transpose(x_, result_);
  transpose_in_place(result_.view());
}

Table Workload::take_result() {
  Table table = to_table(result_);
  add(0, result_, 0, result_, result_);
  return table;
}

}  // namespace plumbline::test
