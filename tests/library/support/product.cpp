#include "library/support/product.hpp"

namespace plumbline::test {

namespace {

/// Mostly one, and many only where the reference stays quick.
Index column_count(Trial& trial, const Entries& entries, Index lengths) {
  if (!trial.one_in(4)) return 1;
  return 1 + trial.size(std::clamp<Index>(40'000 / (std::ssize(entries) + lengths + 1), 1, 80));
}

}  // namespace

Product::Product(Trial& trial, Precision precision, Index rows, Index columns, const Entries& entries)
    : operation(trial.among({'N', 'N', 'T', 'C'})),
      alpha(precision.scalar(trial)),
      beta(trial.one_in(2) ? 0 : precision.scalar(trial)),
      x(Table::random(trial, precision, operation == 'N' ? columns : rows,
                      column_count(trial, entries, rows + columns))),
      y(Table::random(trial, precision, operation == 'N' ? rows : columns, x.columns)),
      want(y.rows, y.columns) {
  trial.note("operation {}, alpha {}, beta {}, {} columns", operation, to_text(alpha), to_text(beta), x.columns);
  // These must reach no row that has no entry for them, though a kernel may pad with zeros.
  if (x.rows > 0 && trial.one_in(4)) {
    const auto row = trial.among<Index>({0, x.rows - 1, trial.between(0, x.rows - 1)});
    x(row, 0) = not_a_number;
    trial.note("NaN in x[{}]", row);
  }
  if (beta == 0.0) y = Table(y.rows, y.columns, not_a_number);
  want.add(beta, y);
  if (alpha == 0.0) return;
  for (auto [i, j, value] : entries) {
    if (operation != 'N') std::swap(i, j);
    const Exact factor = Exact(alpha) * Exact(operation == 'C' ? std::conj(value) : value);
    for (Index k = 0; k < x.columns; ++k) want.add(i, k, factor * Exact(x(j, k)));
  }
}

}  // namespace plumbline::test
