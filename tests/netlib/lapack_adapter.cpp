// gels. It is a library of its own so that the trsm calls of LAPACK, which checks the answer, do not reach ours.
#include "adapter.hpp"

namespace plumbline::netlib {
namespace {

template <class T> void gels(char trans, int m, int n, int nrhs, T* a, int lda, T* b, int ldb) {
  Mirror array(a, lda * n);
  Mirror sides(b, ldb * nrhs);
  const auto matrix = with_operation<MatrixView<const T>>(trans, array.matrix(m, n, lda));
  copy(least_squares(matrix, sides.matrix(matrix.rows(), nrhs, ldb)).x, sides.matrix(matrix.columns(), nrhs, ldb));
  sides.write_back();
}

}  // namespace

#define PLUMBLINE_EXPORT(prefix, T)                                                                                 \
  extern "C" PLUMBLINE_API void prefix##gels_(const char& trans, const int& m, const int& n, const int& nrhs, T* a, \
                                              const int& lda, T* b, const int& ldb, T* work, const int& lwork,      \
                                              int& info) {                                                          \
    info = 0;                                                                                                       \
    work[0] = 1;                                                                                                    \
    if (lwork == -1) return;                                                                                        \
    count_call(#prefix "gels");                                                                                     \
    gels(trans, m, n, nrhs, a, lda, b, ldb);                                                                        \
  }
PLUMBLINE_FOR_EACH_PREFIX(PLUMBLINE_EXPORT)

}  // namespace plumbline::netlib
