// gbmv, trsv and trsm.
#include "adapter.hpp"

namespace plumbline::netlib {
namespace {

Index span_of(Index size, Index increment) { return 1 + (size - 1) * std::abs(increment); }

template <class T> TriangularView<T> triangle_of(const MatrixView<T>& a, char uplo, char trans, char diag) {
  const Diagonal diagonal = diag == 'U' ? Diagonal::unit : Diagonal::stored;
  return with_operation(trans, uplo == 'L' ? lower(a, diagonal) : upper(a, diagonal));
}

template <class T>
void gbmv(char trans, int m, int n, Bandwidths band, Scaling<T> scaling, T* a, int lda, T* x, int incx, T* y,
          int incy) {
  if (m == 0 || n == 0) return;  // BLAS leaves y unscaled then.
  Mirror array(a, lda * n);
  const auto matrix =
      with_operation(trans, BandMatrix<T>::view(device(), array.data(), m, n, band, Order::column_major, lda));
  Mirror factor(x, span_of(matrix.columns(), incx));
  Mirror sum(y, span_of(matrix.rows(), incy));
  multiply(matrix, factor.vector(matrix.columns(), incx), sum.vector(matrix.rows(), incy), scaling);
  for (const Mirror<T>* mirror : {&array, &factor, &sum}) mirror->write_back();
}

template <class T> void trsv(char uplo, char trans, char diag, int n, T* a, int lda, T* x, int incx) {
  if (n == 0) return;
  Mirror matrix(a, lda * n);
  Mirror side(x, span_of(n, incx));
  solve(triangle_of(matrix.matrix(n, n, lda), uplo, trans, diag), side.vector(n, incx), side.vector(n, incx));
  for (const Mirror<T>* mirror : {&matrix, &side}) mirror->write_back();
}

template <class T>
void trsm(char side, char uplo, char trans, char diag, int m, int n, T alpha, T* a, int lda, T* b, int ldb) {
  const int order = side == 'L' ? m : n;
  Mirror matrix(a, lda * order);
  Mirror sides(b, ldb * n);
  solve(triangle_of(matrix.matrix(order, order, lda), uplo, trans, diag), sides.matrix(m, n, ldb),
        sides.matrix(m, n, ldb), {side == 'L' ? Side::left : Side::right, alpha});
  for (const Mirror<T>* mirror : {&matrix, &sides}) mirror->write_back();
}

}  // namespace

#define PLUMBLINE_EXPORT(prefix, T)                                                                                    \
  extern "C" PLUMBLINE_API void prefix##gbmv_(const char& trans, const int& m, const int& n, const int& kl,            \
                                              const int& ku, const T& alpha, T* a, const int& lda, T* x,               \
                                              const int& incx, const T& beta, T* y, const int& incy) {                 \
    count_call(#prefix "gbmv");                                                                                        \
    gbmv<T>(trans, m, n, {kl, ku}, {alpha, beta}, a, lda, x, incx, y, incy);                                           \
  }                                                                                                                    \
  extern "C" PLUMBLINE_API void prefix##trsv_(const char& uplo, const char& trans, const char& diag, const int& n,     \
                                              T* a, const int& lda, T* x, const int& incx) {                           \
    count_call(#prefix "trsv");                                                                                        \
    trsv(uplo, trans, diag, n, a, lda, x, incx);                                                                       \
  }                                                                                                                    \
  extern "C" PLUMBLINE_API void prefix##trsm_(const char& side, const char& uplo, const char& trans, const char& diag, \
                                              const int& m, const int& n, const T& alpha, T* a, const int& lda, T* b,  \
                                              const int& ldb) {                                                        \
    count_call(#prefix "trsm");                                                                                        \
    trsm(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);                                                        \
  }
PLUMBLINE_FOR_EACH_PREFIX(PLUMBLINE_EXPORT)

}  // namespace plumbline::netlib
