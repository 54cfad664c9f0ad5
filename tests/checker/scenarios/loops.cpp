// Faults in a late round of a loop over ever new operands, where a GPU is no longer waited for.
#include "scenario.hpp"

namespace loops {

constexpr int order = 8;
constexpr int area = order * order;
constexpr int rounds = 24;
/// It is not the last, and not one whose number is a power of two.
constexpr int bad_round = 20;

FAULT(late_unwritten_factor, "uninitialized-input", "cublasDgemm", "error[") {
  double* a = allocate(rounds * area);
  for (int round = 0; round < rounds; ++round)
    if (round != bad_round || !faulty) cudaMemset(a + round * area, 0, area * sizeof(double));
  const double* b = random_array(area);
  double* c = allocate(rounds * area);
  for (int at = 0; at < rounds * area; at += area)
    cublasDgemm(blas, N, N, order, order, order, &one, a + at, order, b, order, &zero, c + at, order);  // <- here
}

FAULT(late_overflow, "non-finite", "cublasDgemv", "from finite input") {
  Doubles values = random_values(rounds * area);
  if (faulty) values[bad_round * area] = 1e300;
  const double* a = upload(values);
  const double* x = upload(Doubles(order, 1e100));
  double* y = allocate(rounds * order);
  for (int k = 0; k < rounds; ++k)
    cublasDgemv(blas, N, order, order, &one, a + k * area, order, x, 1, &zero, y + k * order, 1);  // <- here
}

FAULT(late_integers, "type-mismatch", "cublasDgemv", "looks like") {
  const double* x = random_array(order);
  double* y = allocate(order);
  for (int round = 0; round < rounds; ++round) {
    const double* a = random_array(area);
    if (round == bad_round && faulty) a = reinterpret_cast<double*>(upload(std::vector<long>(area, 7)));
    cublasDgemv(blas, N, order, order, &one, a, order, x, 1, &zero, y, 1);  // <- here
  }
}

// On a GPU the sample is judged later, when its address may belong to an array of another size.
FAULT(late_integers_in_a_temporary, "type-mismatch", "cublasDgemv", "looks like") {
  const double* x = random_array(order);
  double* y = allocate(order);
  for (int round = 0; round < rounds; ++round) {
    double* a = round == bad_round && faulty ? reinterpret_cast<double*>(upload(std::vector<long>(area, 7)))
                                             : random_array(area);
    cublasDgemv(blas, N, order, order, &one, a, order, x, 1, &zero, y, 1);  // <- here
    cudaFree(a);
    cudaFree(allocate(3));
  }
}

FAULT(late_wrong_triangle, "wrong-triangle", "cublasDtrmv", "upper") {
  Doubles values = random_values(rounds * area);
  for (int j = 0; j < order && faulty; ++j)
    for (int i = j + 1; i < order; ++i) values[bad_round * area + i + j * order] = 0;
  const double* a = upload(values);
  double* x = random_array(rounds * order);
  for (int k = 0; k < rounds; ++k)
    cublasDtrmv(blas, lower, N, non_unit, order, a + k * area, order, x + k * order, 1);  // <- here
}

}  // namespace loops
