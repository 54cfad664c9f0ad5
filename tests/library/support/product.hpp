// The test that band and sparse matrices share: y = alpha A x + beta y against a list of A's entries.
#pragma once

#include "library/support/placed.hpp"

namespace plumbline::test {

using Entries = std::vector<Triplet<Value>>;

/// Random operands for a product with a matrix, its transpose or its adjoint, and what it should give.
struct Product {
  Product(Trial& trial, Precision precision, Index rows, Index columns, const Entries& entries);

  char operation;  // N, T or C, as in BLAS.
  Value alpha;
  Value beta;
  Table x;
  Table y;
  Sums want;
};

/// A is a BandMatrix or a CsrMatrix.
template <class A> void try_product(Trial& trial, const A& stored, const Entries& entries) {
  using T = A::value_type;
  const Product product(trial, precision_of<T>, stored.rows(), stored.columns(), entries);
  A a = stored;
  if (product.operation != 'N') a = product.operation == 'T' ? transposed(stored) : adjoint(stored);
  const Placed<T> x(a.device(), product.x, Placement::input(trial, "x"));
  const Placement placement = Placement::output(trial, "y");
  const auto run = [&] {
    const Placed<T> y(a.device(), product.y, placement);
    multiply(a, x.in(), y.out(), {narrow<T>(product.alpha), narrow<T>(product.beta)});
    return y.read(trial);
  };
  const Table y = run();
  trial.expect(product.want.match(y, precision_of<T>));
  trial.expect(identical(run(), y) << " in a second run");
}

}  // namespace plumbline::test
