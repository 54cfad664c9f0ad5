// The speed table.
#include "problem.hpp"

namespace plumbline::bench {

std::vector<Problem> table(bool on_gpu) {
  using Pattern = SparseProduct::Pattern;
  constexpr Index k = 1024;
  constexpr Index m = k * k;
  // The CPU's problems are smaller by these factors.
  const Index side = on_gpu ? 1 : 4;
  const Index length = on_gpu ? 1 : 8;
  const Index members = on_gpu ? 1 : 64;
  const Target on_a_par{Target::Against::vendor, 1 / 1.1};
  const auto vendor = [&](double ratio) { return on_gpu ? Target{Target::Against::vendor, ratio} : on_a_par; };
  const auto tall = [&](double ratio) { return Target{Target::Against::vendor, on_gpu ? ratio : 2}; };
  const auto floor = [&](double ratio) { return on_gpu ? Target{Target::Against::floor, ratio} : on_a_par; };
  std::vector<Problem> rows{
      {"lstsq-small", LeastSquares{1000, 10, 2}, vendor(3)},
      {"lstsq-4m-16", LeastSquares{4 * m / length, 16}, tall(60)},
      {"lstsq-1m-64", LeastSquares{m / length, 64}, tall(12)},
      {"lstsq-1m-64-hard", LeastSquares{m / length, 64, 1, 1e12}, tall(3)},
      {"lstsq-128k-256", LeastSquares{128 * k / side, 256}, tall(6)},
      {"lstsq-32k-2048", LeastSquares{32 * k / side, 2 * k / side}, tall(5)},
      {"lstsq-8k-4096", LeastSquares{8 * k / side, 4 * k / side, 16}, vendor(3)},
      {"solve-8k-1", Solve{8 * k / side, 1}, vendor(1.8)},
      {"solve-32k-1", Solve{32 * k / side, 1}, vendor(1.3)},
      {"solve-8k-16", Solve{8 * k / side, 16}, vendor(5)},
      {"solve-8k-128", Solve{8 * k / side, 128}, vendor(2)},
      {"solve-1k-1k", Solve{k, k}, vendor(1.5)},
      {"solve-8k-8k", Solve{8 * k / side, 8 * k / side}, vendor(1.3)},
      {"solve-32-1m", Solve{32, m / length}, vendor(4)},
      {"solve-256-128k", Solve{256, 128 * k / length}, vendor(4)},
      {"band-4m-4", BandProduct{4 * m / length, {2, 1}}, floor(1.3)},
      {"band-4m-17", BandProduct{4 * m / length, {8, 8}}, floor(1.2)},
      {"band-1m-65", BandProduct{m / length, {32, 32}}, floor(1.2)},
      {"band-1m-65-t", BandProduct{m / length, {32, 32}, Op::transpose}, floor(1.2)},
      {"band-128k-513", BandProduct{128 * k / length, {256, 256}}, floor(1.25)},
      {"transpose-16k", Transpose{16 * k / side, 16 * k / side}, floor(1.08)},
      {"transpose-odd", Transpose{8 * k / side - 1, 8 * k / side + 1}, floor(1.2)},
      {"transpose-16m-8", Transpose{16 * m / length, 8}, floor(1.12)},
      {"transpose-3-32m", Transpose{3, 32 * m / length}, floor(1.12)},
      {"transpose-in-place", Transpose{16 * k / side, 16 * k / side, Transpose::Form::in_place}, floor(1.2)},
      {"csr-5-point", SparseProduct{Pattern::five_point, 4 * k / side}, vendor(1.35)},
      {"csr-27-point", SparseProduct{Pattern::twenty_seven_point, on_gpu ? 160 : 80}, vendor(1.15)},
      {"csr-power-law", SparseProduct{Pattern::power_law, 4 * m / length}, vendor(1)},
      {"csr-70k", SparseProduct{Pattern::scattered, 70'128, 8}, vendor(1.2)},
      {"spmm-5-point-8", SparseColumns{{Pattern::five_point, k / side}, 8, Order::column_major}, vendor(2)},
      {"spmm-7-point-32", SparseColumns{{Pattern::seven_point, 200 / side}, 32, Order::row_major}, vendor(2)},
      {"cg-70k", ConjugateGradient{{Pattern::five_point, 265 / side}}, vendor(5)},
      {"cg-8m", ConjugateGradient{{Pattern::seven_point, 200 / side}}, vendor(1.4)},
      {"lu-256", SquareSolve{256}, vendor(1)},
      {"lu-4k", SquareSolve{4 * k / side}, vendor(1)},
      {"lu-16k", SquareSolve{16 * k / length}, vendor(0.95)},
      {"cholesky-16k", SquareSolve{16 * k / length, 1, true}, vendor(0.85)},
      {"batch-lu-3", BatchSolve{BatchSolve::Kind::general, 4 * m / members, 3}, vendor(8)},
      {"batch-lu-8", BatchSolve{BatchSolve::Kind::general, m / members, 8}, vendor(4)},
      {"batch-lu-16", BatchSolve{BatchSolve::Kind::general, 256 * k / members, 16}, vendor(2.5)},
      {"batch-lu-32", BatchSolve{BatchSolve::Kind::general, 64 * k / members, 32}, vendor(2)},
      {"batch-lu-64", BatchSolve{BatchSolve::Kind::general, 16 * k / members, 64}, vendor(2)},
      {"batch-lu-128", BatchSolve{BatchSolve::Kind::general, 4 * k / members, 128}, vendor(1.5)},
      {"batch-cholesky-8", BatchSolve{BatchSolve::Kind::positive_definite, m / members, 8}, vendor(15)},
      {"batch-cholesky-32", BatchSolve{BatchSolve::Kind::positive_definite, 64 * k / members, 32}, vendor(2.5)},
      {"batch-triangular-8", BatchSolve{BatchSolve::Kind::triangular, m / members, 8}, vendor(2)},
      {"batch-lstsq-16-3", BatchFit{m / members, {16, 3}}, vendor(4)},
      {"batch-lstsq-100-6", BatchFit{128 * k / members, {100, 6}}, vendor(2.5)},
      {"batch-lstsq-1000-10", BatchFit{8 * k / members, {1000, 10}}, vendor(15)},
      {"batch-lstsq-512-64", BatchFit{2 * k / members, {512, 64}}, vendor(10)},
      {"tridiagonal-16m", BandSolve{16 * m / length, {1, 1}}, vendor(1.5)},
      {"tridiagonal-16m-pivots", BandSolve{16 * m / length, {1, 1}, 1, false}, vendor(1.5)},
      {"band-solve-4m-5", BandSolve{4 * m / length, {2, 2}}, vendor(100)},
      {"band-solve-1m-17", BandSolve{m / length, {8, 8}}, vendor(50)},
  };
  if (on_gpu) {
    // The floor is the upload alone.
    rows.push_back({"stream-64", Streaming{4 * m, 64, 128 * k}, floor(1.25)});
    rows.push_back({"stream-64-hard", Streaming{4 * m, 64, 128 * k, 1e8}, floor(1.25)});
  }
  return rows;
}

}  // namespace plumbline::bench
