#include "library/operations/least_squares/coefficients.hpp"

namespace plumbline::detail::lstsq {

template <class W> Index Coefficients<W>::rows() const {
  return dispatch([](auto a) { return a.rows; });
}

template <class W> Index Coefficients<W>::columns() const {
  return dispatch([](auto a) { return a.columns; });
}

template <class W> Coefficients<W> Coefficients<W>::adjoint() const {
  return dispatch([&](auto a) { return Coefficients(device_.backend(), a.adjoint()); });
}

template <class W> Coefficients<W> Coefficients<W>::block(Index i, Index j, Index height, Index width) const {
  return dispatch([&](auto a) { return Coefficients(device_.backend(), a.block(i, j, height, width)); });
}

template <class W> Out<W> Coefficients<W>::laid_out_alike(W* memory) const {
  if (dispatch([](auto a) { return a.column_major(); })) return Out<W>::packed(memory, rows(), columns());
  return Out<W>::packed(memory, columns(), rows()).transposed();
}

template <class W> In<W> Coefficients<W>::in_double(Out<W> scratch) const {
  if (const auto* a = std::get_if<In<W>>(&elements_)) return *a;
  dispatch([&]<class T>(In<T> a) { backend::widen<T>(device_.backend(), a, nullptr, nullptr, scratch); });
  return scratch;
}

template <class W>
Temporary<W> Coefficients<W>::copy(const std::vector<double>& scales, const double* row_scales) const {
  Temporary<W> result = device_.matrix(rows(), columns());
  const Buffer<double> factors = device_.from_host(scales);
  dispatch([&]<class T>(In<T> a) { backend::widen<T>(device_.backend(), a, row_scales, factors.data(), result); });
  return result;
}

template <class W> Temporary<W> Coefficients<W>::sample(Index step) const {
  Temporary<W> result = device_.matrix((rows() + step - 1) / step, columns());
  dispatch([&]<class T>(In<T> a) {
    a.rows = result.rows;
    a.row_stride *= step;
    backend::widen<T>(device_.backend(), a, nullptr, nullptr, result);
  });
  return result;
}

template <class W> std::vector<double> Coefficients<W>::column_maxima() const {
  return device_.collect(columns(), [&](double* maxima) {
    dispatch([&]<class T>(In<T> a) { backend::column_maxima<T>(device_.backend(), a, maxima); });
  });
}

template <class W> void Coefficients<W>::gram(In<W> b, Out<W> products, double* squares) const {
  dispatch([&]<class T>(In<T> a) { backend::gram<T>(device_.backend(), a, b, products, squares); });
}

template <class W> void Coefficients<W>::add_product(W alpha, In<W> x, Out<W> c) const {
  if (const auto* a = std::get_if<In<W>>(&elements_)) return device_.multiply(alpha, *a, x, 1, c);
  if (rows() >= columns()) {
    return for_each_chunk(
        [&](Index first, In<W> part, Out<W>) { device_.multiply(alpha, part, x, 1, c.row_range(first, part.rows)); });
  }
  adjoint().for_each_chunk([&](Index first, In<W> part, Out<W>) {
    device_.multiply(alpha, part.adjoint(), x.row_range(first, part.rows), 1, c);
  });
}

template <class W> bool Coefficients<W>::has_precise_residuals(Index right_hand_sides) const {
  constexpr Index few = 16;
  constexpr Index negligible_work = Index{1} << 20;
  return right_hand_sides <= std::max({few, std::min(rows(), columns()) / few, negligible_work / rows() / columns()});
}

template <class W> double Coefficients<W>::residual_unit(Index right_hand_sides) const {
  const bool doubled = std::holds_alternative<In<W>>(elements_) && has_precise_residuals(right_hand_sides);
  return doubled ? epsilon * epsilon : epsilon / 2;
}

template <class W> void Coefficients<W>::residual(In<W> x, In<W> b, Out<W> r) const {
  if (has_precise_residuals(x.columns))
    return dispatch([&]<class T>(In<T> a) { backend::residual<T>(device_.backend(), a, x, b, r); });
  if (r.data != b.data) device_.assign(r, b);
  add_product(-1, x, r);
}

template <class W>
void Coefficients<W>::normal_residual(const double* weights, In<W> x, In<W> b, Out<W> g, double* squares) const {
  if (has_precise_residuals(x.columns))
    return dispatch(
        [&]<class T>(In<T> a) { backend::normal_residual<T>(device_.backend(), a, weights, x, b, g, squares); });
  const Temporary<W> r = device_.matrix(b.rows, b.columns);
  residual(x, b, r);
  backend::column_squares<W>(device_.backend(), r, squares);
  if (weights != nullptr) device_.widen(r, weights, nullptr, r);
  device_.assign(g, g, 0);
  adjoint().add_product(1, r, g);
}

template class Coefficients<double>;
template class Coefficients<std::complex<double>>;

}  // namespace plumbline::detail::lstsq
