// cuBLASXt, whose matrices may be anywhere.
#include <cublasXt.h>

#include "scenario.hpp"

namespace {

cublasXtHandle_t xt_handle(bool with_device = true) {
  cublasXtHandle_t handle = nullptr;
  int device = 0;
  cublasXtCreate(&handle);
  if (with_device) cublasXtDeviceSelect(handle, 1, &device);
  return handle;
}

}  // namespace

FAULT(xt_with_a_short_result, "out-of-bounds", "cublasXtDgemm", "past the end of C") {
  const Doubles a(12, 2);
  double* c = allocate(faulty ? 15 : 16);
  cublasXtDgemm(xt_handle(), N, T, 4, 4, 3, &one, a.data(), 4, upload(a), 4, &zero, c, 4);  // <- here
  if (!faulty) expect_near(first_of(c), 12);
}

FAULT(xt_over_its_factor, "aliased-operands", "cublasXtDgemm", "would write C over B") {
  Doubles b(16, 2);
  Doubles c(16);
  double* result = faulty ? b.data() : c.data();
  cublasXtDgemm(xt_handle(), N, N, 4, 4, 4, &one, random_array(16), 4, b.data(), 4, &zero, result, 4);  // <- here
}

FAULT(xt_without_a_device, "invalid-argument", "cublasXtDgemm", "call cublasXtDeviceSelect") {
  double c = 0;
  const int status = cublasXtDgemm(xt_handle(!faulty), N, N, 1, 1, 1, &one, &one, 1, &one, 1, &zero, &c, 1);  // <- here
  expect_near(status, faulty ? CUBLAS_STATUS_NOT_INITIALIZED : 0);
}

LEGAL(xt_over_what_an_upload_has_staged) {
  Doubles c(16, 3);
  double* saved = allocate(16);
  cublasXtHandle_t handle = xt_handle();
  const Doubles a(16, 1);
  cudaMemcpyAsync(saved, c.data(), 16 * sizeof(double), cudaMemcpyHostToDevice, new_stream());
  cublasXtDgemm(handle, N, N, 4, 4, 4, &one, a.data(), 4, a.data(), 4, &zero, c.data(), 4);
  cudaDeviceSynchronize();
  expect_near(first_of(saved) + c[0], 7);
}
