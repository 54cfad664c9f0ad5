#include "library/operations/square/scaled.hpp"

#include <lapacke.h>

#include <cmath>

namespace plumbline::detail::square {
namespace {

/// Lines of a GPU's factors start at multiples of this many elements, and never at the same place in a page.
constexpr Index line_step = 16;
/// The host's BLAS repacks a triangle for a solve with several columns, which so few do not repay.
constexpr Index most_lone_columns = 3;
/// Columns of workspace for LAPACK's blocked QR.
constexpr Index qr_block = 64;

template <class W> void conjugate_all(Out<W> v) {
  for (Index j = 0; j < v.columns; ++j)
    for (Index i = 0; i < v.rows; ++i) v(i, j) = backend::conjugate(v(i, j));
}

}  // namespace

template <class W>
Scaled<W>::Scaled(Backend& backend, In<W> a, const Recipe& recipe, Temporary<W> room)
    : backend_(&backend),
      method_(recipe.method),
      s_(room.empty() ? Temporary<W>(backend, a.rows, a.rows, recipe.memory) : std::move(room)),
      exponents_(recipe.exponents.empty() ? Buffer<int>(backend, 2 * a.rows, recipe.memory)
                                          : Buffer<int>(backend, recipe.exponents, recipe.memory)),
      survey_(backend, 1, Memory::shared) {
  using backend::Equilibration;
  const Index n = order();
  const bool on_gpu = backend.context() != nullptr;
  const Index pitch = on_gpu ? (n / line_step + 1) * line_step : n;
  factor_memory_ = Buffer<W>(backend, pitch * n, recipe.memory);
  factors_ = {factor_memory_.data(), n, n, 1, pitch};
  if (on_gpu) factors_ = factors_.transposed();

  Equilibration how = method_ == Method::cholesky ? Equilibration::by_diagonal : Equilibration::by_maxima;
  if (!recipe.exponents.empty()) how = Equilibration::given;
  backend::Survey* const survey = std::construct_at(survey_.data());
  backend::equilibrate<W>(backend, a, how, recipe.tolerance, {s_, factors_, exponents_.data(), exponents_.data() + n},
                          survey);
  switch (method_) {
    case Method::lu:
      rows_ = Buffer<int>(backend, n, recipe.memory);
      backend::factor_lu<W>(backend, factors_, rows_.data(), survey);
      break;
    case Method::cholesky:
      backend::factor_cholesky<W>(backend, factors_, survey);
      break;
    case Method::qr:
      reflectors_.resize(n);
      std::vector<W> work(qr_block * n);
      const auto geqrf = std::get<backend::is_complex<W>>(std::pair(&LAPACKE_dgeqrf_work, &LAPACKE_zgeqrf_work));
      geqrf(LAPACK_COL_MAJOR, n, n, factors_.data, n, reflectors_.data(), work.data(), std::ssize(work));
      break;
  }
}

template <class W> std::vector<W> Scaled<W>::unscaled() const {
  const Index n = order();
  const std::vector<int> powers = exponents();
  std::vector<W> a = s_.to_host();
  for (Index j = 0; j < n; ++j)
    for (Index i = 0; i < n; ++i) a[i + j * n] = backend::PowerOfTwo(powers[i] + powers[n + j])(a[i + j * n]);
  return a;
}

template <class W> backend::Inverse<W> Scaled<W>::inverse(Form form) const {
  const In<W> factors = Form{false, form.conjugated}.of<W>(factors_);
  const backend::Triangular<W> lower{factors, true, method_ == Method::lu};
  const backend::Inverse<W> plain{
      lower, method_ == Method::lu ? backend::Triangular<W>{factors, false} : lower.adjoint(), rows_.data(), false};
  return form.transposed ? plain.transposed() : plain;
}

template <class W> void Scaled<W>::solve(Form form, In<W> v, Out<W> out) const {
  if (method_ == Method::qr) return solve_by_qr(form, v, out);
  const backend::Inverse<W> steps = inverse(form);
  const Index width = backend_->context() == nullptr && v.columns <= most_lone_columns ? 1 : v.columns;
  const auto substitute = [&](In<W> from, Out<W> to) {
    for (Index j = 0; j < v.columns; j += width) {
      const Out<W> part = to.column_range(j, width);
      backend::solve_triangular<W>(*backend_, steps.first, 1, from.column_range(j, width), part, {});
      backend::solve_triangular<W>(*backend_, steps.second, 1, part, part, {});
    }
  };
  if (steps.rows == nullptr) return substitute(v, out);
  if (steps.backwards) {
    const Temporary<W> permuted(*backend_, v.rows, v.columns);
    substitute(v, permuted);
    backend::permute_rows<W>(*backend_, permuted, steps.rows, true, out);
  } else {
    backend::permute_rows<W>(*backend_, v, steps.rows, false, out);
    substitute(out, out);
  }
}

template <class W> void Scaled<W>::solve_by_qr(Form form, In<W> v, Out<W> out) const {
  // The forms other than Q R and its adjoint go between conjugations.
  const bool mirrored = form.conjugated != form.transposed;
  const backend::Triangular<W> r{factors_, false};
  assign<W>(*backend_, out, v);
  if (mirrored) conjugate_all(out);
  if (!form.transposed) reflect(true, out);
  backend::solve_triangular<W>(*backend_, form.transposed ? r.adjoint() : r, 1, out, out, {});
  if (form.transposed) reflect(false, out);
  if (mirrored) conjugate_all(out);
}

template <class W> void Scaled<W>::reflect(bool adjoint, Out<W> v) const {
  // LAPACK's ormqr writes to the diagonal of the factors while it works, which other threads may be reading.
  const Index n = order();
  for (Index step = 0; step < n; ++step) {
    const Index k = adjoint ? step : n - 1 - step;
    const W* tail = &factors_(0, k);
    const W scalar = adjoint ? backend::conjugate(reflectors_[k]) : reflectors_[k];
    for (Index j = 0; j < v.columns; ++j) {
      W* column = &v(0, j);
      W sum = column[k];
      for (Index i = k + 1; i < n; ++i) sum += backend::conjugate(tail[i]) * column[i];
      sum *= scalar;
      column[k] -= sum;
      for (Index i = k + 1; i < n; ++i) column[i] -= sum * tail[i];
    }
  }
}

template <class W> double Scaled<W>::growth() const {
  // Factors of one triangle are those of a matrix that is off by the asymmetry in each element of the other.
  const double asymmetry = static_cast<double>(order()) * survey().asymmetry / survey().row_sum;
  return std::max({1.0, std::ranges::max(survey().largest) / 2, asymmetry / std::numeric_limits<double>::epsilon()});
}

template class Scaled<double>;
template class Scaled<std::complex<double>>;

}  // namespace plumbline::detail::square
