// Rotates a long vector by half its length, in place. A short one would come out right by luck.
#include <cusparse.h>

#include <numeric>

#include "device_array.hpp"

int main() {
  const int n = 1 << 20;
  std::vector<int> offsets(n + 1);
  std::vector<int> columns(n);
  std::vector<double> x(n);
  std::iota(offsets.begin(), offsets.end(), 0);
  std::iota(x.begin(), x.end(), 0);
  for (int i = 0; i < n; ++i) columns[i] = (i + n / 2) % n;
  double* dx = upload(x);

  cusparseHandle_t sparse = nullptr;
  cusparseCreate(&sparse);
  cusparseSpMatDescr_t a = nullptr;
  cusparseCreateCsr(&a, n, n, n, upload(offsets), upload(columns), upload(std::vector<double>(n, 1)),
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  cusparseDnVecDescr_t v = nullptr;
  cusparseCreateDnVec(&v, n, dx, CUDA_R_64F);
  const double one = 1;
  const double zero = 0;
  const auto op = CUSPARSE_OPERATION_NON_TRANSPOSE;
  std::size_t bytes = 0;
  cusparseSpMV_bufferSize(sparse, op, &one, a, v, &zero, v, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
  char* work = device_array<char>(bytes);
  cusparseSpMV(sparse, op, &one, a, v, &zero, v, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, work);
  print("the last of x", dx + n - 1, 1);  // Should be 524287.
}
