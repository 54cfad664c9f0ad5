#include "library/operations/regression/rows.hpp"

namespace plumbline::detail::regression {

template <class W>
template <class T>
WeightedRows<W>::WeightedRows(const Checks& checks, Backend& backend, In<T> a, In<T> y, In<backend::Real<T>> weights,
                              double ridge)
    : device_(backend),
      both_(backend, std::max<Index>(a.rows + (ridge > 0 ? a.columns : 0), 1), std::max<Index>(a.columns, 1) + 1),
      rests_(backend, both_.rows, 1),
      roots_(backend, both_.rows) {
  const Index below = both_.rows - a.rows;
  const lstsq::Algebra<double> reals(backend);
  if (weights.empty()) {
    reals.fill(rests_.row_range(0, a.rows), 1);
  } else {
    backend::widen<backend::Real<T>>(backend, weights, nullptr, nullptr, rests_.row_range(0, a.rows));
  }
  if (below > 0) reals.fill(rests_.row_range(a.rows, below), ridge > 0 ? ridge : 1);
  const backend::Buffer<int> exponents(backend, both_.rows);
  const auto survey = backend::split_weights(backend, both_.rows, rests_.data, exponents.data(), roots_.data());
  if (survey.first_invalid < both_.rows) {
    backend::Real<T> weight = 0;
    backend.download(&weight, &weights(survey.first_invalid, 0), sizeof(weight));
    checks.fail(std::isfinite(weight) ? ErrorCode::invalid_argument : ErrorCode::non_finite,
                "weights({}) is {}, counting from 0, but must be finite and at least 0; a weight of 0 drops its row",
                survey.first_invalid, weight);
  }
  dropped_ = survey.zeros;

  const auto copy_and_scale = [&] {
    const Out<W> zeros = a.empty() ? Out<W>(both_) : both_.row_range(a.rows, below);
    device_.assign(zeros, zeros, 0);
    if (ridge > 0) device_.fill({&both_(a.rows, 0), a.columns, 1, both_.rows + 1}, 1);
    if (!a.empty()) backend::widen<T>(backend, a, nullptr, nullptr, both_.block(0, 0, a.rows, a.columns));
    if (!y.empty()) backend::widen<T>(backend, y, nullptr, nullptr, both_.block(0, both_.columns - 1, y.rows, 1));
    constexpr int parts = backend::is_complex<W> ? 2 : 1;
    const auto numbers = Out<double>::packed(reinterpret_cast<double*>(both_.data), parts * both_.rows, both_.columns);
    return backend::scale_rows(backend, numbers, parts, exponents.data(), shift_);
  };
  // It leaves room for the length of a column.
  constexpr int highest_exponent = 1000;
  if (const backend::RowScaling first = copy_and_scale(); first.inexact != 0 || first.highest > highest_exponent) {
    shift_ = highest_exponent - first.highest;
    exact_ = copy_and_scale().inexact == 0;
  }
}

#define PLUMBLINE_INSTANTIATE(T)                                                                                     \
  template WeightedRows<backend::Wide<T>>::WeightedRows(const Checks&, Backend&, In<T>, In<T>, In<backend::Real<T>>, \
                                                        double);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::regression
