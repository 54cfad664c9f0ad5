// Stands for one of NVIDIA's libraries that calls cuBLAS inside itself, from a thread of its own.
#include <cublas_v2.h>
#include <pthread.h>

static cublasHandle_t blas;

static void* work(void* x) {
  const double two = 2;
  const double zero = 0;
  cublasDscal(blas, 10, &two, x, 1);
  cublasDgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, &two, x, 2, &zero, x, 2, (double*)x + 4, 2);
  return NULL;
}

// NOLINTNEXTLINE(misc-use-internal-linkage): it is found with dlsym.
__attribute__((visibility("default"))) void scale_unwritten(cublasHandle_t handle, double* x) {
  blas = handle;
  pthread_t thread;
  pthread_create(&thread, NULL, work, x);
  pthread_join(thread, NULL);
}
