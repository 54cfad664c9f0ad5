#include "library/cpu/blas.hpp"
#include "library/backend/triangular.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <tuple>

namespace plumbline::backend::cpu {
namespace {

/// The one of four routines that serves T.
template <class T, class... Routines> constexpr auto pick(Routines... routines) {
  return std::get<2 * is_complex<T> + std::is_same_v<Real<T>, double>>(std::tuple(routines...));
}

/// CBLAS takes real scalars by value and complex ones by address.
template <class T> auto scalar(const T& value) {
  if constexpr (is_complex<T>) {
    return &value;
  } else {
    return value;
  }
}

/// An operand as an operation on a column-major array.
struct Form {
  CBLAS_TRANSPOSE operation;
  Index leading_dimension;
};

template <class T> Form form_of(In<T> a) {
  if (a.column_major() && !a.conjugated) return {CblasNoTrans, a.leading_dimension()};
  return {a.conjugated ? CblasConjTrans : CblasTrans, a.transposed().leading_dimension()};
}

template <class T> void solve(CBLAS_SIDE side, Triangular<T> t, Out<T> x) {
  const Form form = form_of(t.matrix);
  const CBLAS_UPLO triangle = t.lower == (form.operation == CblasNoTrans) ? CblasLower : CblasUpper;
  const CBLAS_DIAG diagonal = t.unit_diagonal ? CblasUnit : CblasNonUnit;
  if (side == CblasLeft && x.columns == 1) {
    const auto trsv = pick<T>(cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv);
    return trsv(CblasColMajor, triangle, form.operation, diagonal, x.rows, t.matrix.data, form.leading_dimension,
                x.data, 1);
  }
  const T one = 1;
  const auto trsm = pick<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm);
  trsm(CblasColMajor, side, triangle, form.operation, diagonal, x.rows, x.columns, scalar(one), t.matrix.data,
       form.leading_dimension, x.data, x.leading_dimension());
}

}  // namespace

template <class T> void Blas<T>::multiply(T alpha, In<T> a, In<T> b, T beta, Out<T> c) {
  const Form left = form_of(a);
  const Form right = form_of(b);
  const auto gemm = pick<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm);
  gemm(CblasColMajor, left.operation, right.operation, c.rows, c.columns, a.columns, scalar(alpha), a.data,
       left.leading_dimension, b.data, right.leading_dimension, scalar(beta), c.data, c.leading_dimension());
}

template <class T> void Blas<T>::add_gram(In<T> a, Out<T> c) {
  const Form form = form_of(a.adjoint());
  const auto herk = pick<T>(cblas_ssyrk, cblas_dsyrk, cblas_cherk, cblas_zherk);
  herk(CblasColMajor, CblasUpper, form.operation, a.columns, a.rows, 1, a.data, form.leading_dimension, 1, c.data,
       c.leading_dimension());
}

template <class T> void Blas<T>::solve_left(Triangular<T> t, Out<T> x) { solve(CblasLeft, t, x); }
template <class T> void Blas<T>::solve_right(Triangular<T> t, Out<T> x) { solve(CblasRight, t, x); }

template <class T> bool Blas<T>::cholesky(Out<T> a) {
  const auto potrf = pick<T>(LAPACKE_spotrf_work, LAPACKE_dpotrf_work, LAPACKE_cpotrf_work, LAPACKE_zpotrf_work);
  return potrf(LAPACK_COL_MAJOR, 'U', a.rows, a.data, a.leading_dimension()) == 0;
}

#define PLUMBLINE_INSTANTIATE(T) template struct Blas<T>;
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cpu
