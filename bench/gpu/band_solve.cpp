#include "band_solve.hpp"

#include "gpu/libraries.hpp"

namespace plumbline::bench {

template <class T>
Run vendor_tridiagonal(Handles& handles, bool pivots, const MatrixView<T>& rows, const MatrixView<T>& x) {
  const auto call = [handle = handles.sparse.get(), rows, x](auto routine, auto last) {
    const auto column = [&](Index j) { return reinterpret_cast<Native<T>*>(rows.column(j).data()); };
    check(routine(handle, x.rows(), x.columns(), column(0), column(1), column(2),
                  reinterpret_cast<Native<T>*>(x.data()), x.column_stride(), last));
  };
  std::size_t bytes = 0;
  call(pivots ? pick<T>(cusparseSgtsv2_bufferSizeExt, cusparseDgtsv2_bufferSizeExt, cusparseCgtsv2_bufferSizeExt,
                        cusparseZgtsv2_bufferSizeExt)
              : pick<T>(cusparseSgtsv2_nopivot_bufferSizeExt, cusparseDgtsv2_nopivot_bufferSizeExt,
                        cusparseCgtsv2_nopivot_bufferSizeExt, cusparseZgtsv2_nopivot_bufferSizeExt),
       &bytes);
  return [call, pivots, work = workspace(bytes)] {
    call(pivots
             ? pick<T>(cusparseSgtsv2, cusparseDgtsv2, cusparseCgtsv2, cusparseZgtsv2)
             : pick<T>(cusparseSgtsv2_nopivot, cusparseDgtsv2_nopivot, cusparseCgtsv2_nopivot, cusparseZgtsv2_nopivot),
         work.get());
  };
}

#define PLUMBLINE_INSTANTIATE(T) \
  template Run vendor_tridiagonal(Handles&, bool, const MatrixView<T>&, const MatrixView<T>&)
PLUMBLINE_INSTANTIATE(float);
PLUMBLINE_INSTANTIATE(double);
PLUMBLINE_INSTANTIATE(std::complex<float>);
PLUMBLINE_INSTANTIATE(std::complex<double>);

}  // namespace plumbline::bench
