#include "gpu/libraries.hpp"
#include "sparse.hpp"

namespace plumbline::bench {

template <class T>
std::map<std::string, Run> gpu_sparse_columns(const Platform& platform, const SparseArrays<T>& a,
                                              const MatrixView<T>& x, const MatrixView<T>& y) {
  constexpr cudaDataType type = pick<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
  const auto describe_dense = [&](const MatrixView<T>& dense) {
    const bool by_rows = dense.row_stride() > 1;
    return make(cusparseCreateDnMat, cusparseDestroyDnMat, dense.rows(), dense.columns(),
                by_rows ? dense.row_stride() : dense.column_stride(), dense.data(), type,
                by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  };
  std::map<std::string, Run> ways;
  for (const cusparseSpMMAlg_t algorithm : {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}) {
    const auto matrix = make(cusparseCreateCsr, cusparseDestroySpMat, a.rows, a.rows, a.entries, a.offsets, a.columns,
                             a.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type);
    const auto call = [=, handle = platform.handles->sparse.get(), factor = describe_dense(x),
                       product = describe_dense(y)](auto function, auto last) {
      alignas(Native<T>) const T scalars[] = {1, 0};
      check(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &scalars[0],
                     matrix.get(), factor.get(), &scalars[1], product.get(), type, algorithm, last));
    };
    std::size_t bytes = 0;
    call(cusparseSpMM_bufferSize, &bytes);
    const std::shared_ptr<void> work = workspace(bytes);
    call(cusparseSpMM_preprocess, work.get());
    ways.emplace(fmt::format("CSR_ALG{}", ways.size() + 1), [call, work] { call(cusparseSpMM, work.get()); });
  }
  return ways;
}

PLUMBLINE_FOR_EACH_TYPE(gpu_sparse_columns);

}  // namespace plumbline::bench
