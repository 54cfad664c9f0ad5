// Faults that show in the arguments alone.
#include "scenario.hpp"

FAULT(leading_dimension_of_another_matrix, "out-of-bounds", "cublasDgemm", "pass ldc = 4") {
  double* a = random_array(4 * 9);
  double* b = random_array(9 * 3);
  double* c = allocate(4 * 3);
  const int ldc = faulty ? 9 : 4;
  cublasDgemm(blas, N, N, 4, 3, 9, &one, a, 4, b, 9, &zero, c, ldc);  // <- here
}

FAULT(missing_sizeof, "out-of-bounds", "cublasDcopy", "100 * sizeof(double)") {
  void* y = allocate<char>(faulty ? 100 : 800);
  cublasDcopy(blas, 100, random_array(100), 1, static_cast<double*>(y), 1);  // <- here
}

FAULT(bytes_for_elements, "out-of-bounds", "cublasDscal", "pass n = 25 (it counts elements, not bytes)") {
  cublasDscal(blas, faulty ? 200 : 25, &one, random_array(49), 2);  // <- here
}

FAULT(short_array_beside_a_narrower_info, "out-of-bounds", "cusolverDnDgeqrf", "fix: allocate at least 4 doubles") {
  double* a = random_array(64);
  int lwork = 0;
  cusolverDnDgeqrf_bufferSize(solver, 8, 4, a, 8, &lwork);
  double* tau = allocate(faulty ? 2 : 4);
  cusolverDnDgeqrf(solver, 8, 4, a, 8, tau, allocate(lwork), lwork, allocate<int>(1));  // <- here
}

FAULT(all_strides_in_bytes, "out-of-bounds", "cublasDgemmStridedBatched", "strideB = 16 and strideC = 16") {
  const int s = faulty ? 128 : 16;
  double* a = random_array(48);
  cublasDgemmStridedBatched(blas, N, N, 4, 4, 4, &one, a, 4, s, a, 4, s, &zero, allocate(48), 4, s, 3);  // <- here
}

FAULT(last_element_for_a_negative_increment, "out-of-bounds", "cublasDcopy", "pass x - 9") {
  cublasDcopy(blas, 10, random_array(10) + (faulty ? 9 : 0), -1, allocate(10), 1);  // <- here
}

FAULT(offsets_without_the_last, "out-of-bounds", "cusparseXcoo2csr", "fix: allocate at least 4 ints") {
  int* offsets = allocate<int>(faulty ? 3 : 4);
  cusparseXcoo2csr(sparse, upload(Ints{0, 1, 1, 2, 2}), 5, 3, offsets, CUSPARSE_INDEX_BASE_ZERO);  // <- here
}

FAULT(sizes_swapped, "out-of-bounds", "cublasDger", "pass m = 7 and n = 3") {
  double* x = random_array(7);
  double* y = random_array(3);
  cublasDger(blas, faulty ? 3 : 7, faulty ? 7 : 3, &one, x, 1, y, 1, random_array(21), 7);  // <- here
}

FAULT(floats_for_doubles, "out-of-bounds", "cublasDaxpy", "fits elements of 4 bytes") {
  void* x = upload(std::vector<float>(faulty ? 30 : 60));
  cublasDaxpy(blas, 30, &one, static_cast<double*>(x), 1, random_array(30), 1);  // <- here
}

FAULT(offset_in_bytes, "out-of-bounds", "cublasDscal", "past its end") {
  cublasDscal(blas, 2, &one, random_array(4) + (faulty ? 2 * sizeof(double) : 2), 1);  // <- here
}

FAULT(download_too_much, "out-of-bounds", "cublasGetVector", "fits elements of 4 bytes") {
  Doubles host(10);
  cublasGetVector(10, faulty ? 8 : 4, upload(std::vector<float>(10)), 1, host.data(), 1);  // <- here
}

FAULT(pitch_in_bytes, "out-of-bounds", "cublasDgemv", "pass lda = 64") {
  double* a = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&a, &pitch, 5 * sizeof(double), 3);
  cudaMemset2D(a, pitch, 0, 5 * sizeof(double), 3);
  const int lda = static_cast<int>(faulty ? pitch : pitch / sizeof(double));
  cublasDgemv(blas, N, 5, 3, &one, a, lda, random_array(3), 1, &zero, allocate(5), 1);  // <- here
}

FAULT(short_managed_array, "out-of-bounds", "cublasDcopy", "holds 9 doubles") {
  double* y = nullptr;
  cudaMallocManaged(&y, (faulty ? 9 : 10) * sizeof(double));
  cublasDcopy(blas, 10, random_array(10), 1, y, 1);  // <- here
}

LEGAL(unread_operands_may_be_null) {
  double* c = random_array(6);
  cublasDgemm(blas, N, N, 2, 3, 0, &one, nullptr, 2, nullptr, 1, &one, c, 2);
  cublasDgemm(blas, N, N, 0, 3, 4, &one, nullptr, 1, nullptr, 4, &one, nullptr, 1);
  cublasDgeam(blas, T, N, 3, 2, &one, c, 2, &zero, nullptr, 3, allocate(6), 3);
  cublasDscal(blas, 100, &one, c, -1);
}

FAULT(freed_array, "use-after-free", "cublasDscal", "was freed at") {
  double* x = random_array(100);
  if (faulty) cudaFree(x);
  cublasDscal(blas, 100, &one, x, 1);  // <- here
}

FAULT(freed_in_stream, "use-after-free", "cublasDcopy", "was freed at") {
  double* x = random_array(100);
  double* y = nullptr;
  cudaMallocAsync(&y, 800, nullptr);
  if (faulty) cudaFreeAsync(y, nullptr);
  cublasDcopy(blas, 100, x, 1, y, 1);  // <- here
}

FAULT(destroyed_handle, "use-after-free", "cublasDscal", "cublasDestroy was called") {
  double* x = random_array(10);
  if (faulty) cublasDestroy(blas);
  cublasDscal(blas, 10, &one, x, 1);  // <- here
}

FAULT(destroyed_stream, "use-after-free", "cublasDscal", "a stream that was destroyed") {
  double* x = random_array(10);
  cudaStreamDestroy(new_stream());  // The next stream may have this one's address.
  cudaStream_t stream = new_stream(cudaStreamDefault);
  cublasSetStream(blas, stream);
  if (faulty) cudaStreamDestroy(stream);
  cublasDscal(blas, 10, &one, x, 1);  // <- here
}

FAULT(array_on_the_host, "wrong-memory-space", "cublasDaxpy", "needs x on the device") {
  const Doubles host = random_values(100);
  const double* x = faulty ? host.data() : upload(host);
  cublasDaxpy(blas, 100, &one, x, 1, random_array(100), 1);  // <- here
  cudaDeviceSynchronize();
}

FAULT(result_on_the_device, "wrong-memory-space", "cublasDnrm2", "CUBLAS_POINTER_MODE_DEVICE") {
  if (!faulty) cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  cublasDnrm2(blas, 10, random_array(10), 1, allocate(1));  // <- here
}

FAULT(scalar_on_the_host, "wrong-memory-space", "cublasDscal", "CUBLAS_POINTER_MODE_HOST") {
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  cublasDscal(blas, 10, faulty ? &one : random_array(1), random_array(10), 1);  // <- here
}

LEGAL(host_memory_that_the_device_can_reach) {
  double* pinned = nullptr;
  double* managed = nullptr;
  double* mapped = nullptr;
  Doubles registered(1000, 2);
  cudaHostAlloc(&pinned, 80, cudaHostAllocMapped);
  cudaMallocManaged(&managed, 80);
  cudaHostRegister(registered.data(), 8000, cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&mapped, registered.data(), 0);
  for (int i = 0; i < 10; ++i) pinned[i] = managed[i] = 3;
  cublasDaxpy(blas, 10, pinned, mapped, 1, managed, 1);
  cublasDaxpy(blas, 10, &one, pinned, 1, managed, 1);
  cudaHostUnregister(registered.data());
  cudaDeviceSynchronize();
  expect_near(managed[9], 12);
}

FAULT(complex_view_of_doubles, "misaligned", "cublasZdscal", "aligned to 16 bytes") {
  double* values = random_array(22);
  auto* x = reinterpret_cast<cuDoubleComplex*>(values + (faulty ? 1 : 2));
  cublasZdscal(blas, 10, &one, x, 1);  // <- here
}

FAULT(product_in_place, "aliased-operands", "cublasDgemv", "give y memory of its own") {
  double* x = random_array(8);
  double* y = faulty ? x : allocate(8);
  cublasDgemv(blas, N, 8, 8, &one, random_array(64), 8, x, 1, &zero, y, 1);  // <- here
}

FAULT(transpose_in_place, "aliased-operands", "cublasDgeam", "would write C over A") {
  double* a = random_array(16);
  cublasDgeam(blas, faulty ? T : N, N, 4, 4, &one, a, 4, &zero, a, 4, a, 4);  // <- here
}

FAULT(shifted_copy, "aliased-operands", "cublasDcopy", "are the same element") {
  double* x = random_array(20);
  cublasDcopy(blas, 10, x, 1, x + (faulty ? 1 : 10), 1);  // <- here
}

FAULT(outputs_of_a_batch_overlap, "aliased-operands", "cublasDgemmStridedBatched", "pass strideC = 4") {
  double* a = random_array(12);
  double* c = allocate(12);
  cublasDgemmStridedBatched(blas, N, N, 2, 2, 2, &one, a, 2, 4, a, 2, 0, &zero, c, 2, faulty ? 2 : 4, 3);  // <- here
}

FAULT(one_output_twice_in_a_batch, "aliased-operands", "cublasDgemmBatched", "are the same memory") {
  double** a = upload(std::vector<double*>(2, random_array(4)));
  double* c = allocate(8);
  double** outputs = upload(std::vector{c, faulty ? c : c + 4});
  cublasDgemmBatched(blas, N, N, 2, 2, 2, &one, a, 2, a, 2, &zero, outputs, 2, 2);  // <- here
}

LEGAL(parts_of_one_matrix) {
  double* a = upload(symmetric(8, 8));
  cublasDswap(blas, 8, a + 1, 8, a + 5, 8);
  cublasDger(blas, 7, 7, &one, a + 1, 1, a + 8, 8, a + 9, 8);
  cublasDtrsm(blas, CUBLAS_SIDE_LEFT, lower, N, CUBLAS_DIAG_UNIT, 4, 4, &one, a, 8, a + 32, 8);
  cublasDaxpy(blas, 64, &one, a, 1, a, 1);
}

FAULT(row_major_leading_dimension, "invalid-argument", "cublasDgemv", "cublasDgemv(handle, CUBLAS_OP_T, 3, 5,") {
  double* a = random_array(5 * 3);
  const int lda = faulty ? 3 : 5;
  cublasDgemv(blas, N, 5, 3, &one, a, lda, random_array(3), 1, &zero, allocate(5), 1);  // <- here
}

FAULT(zero_increment, "invalid-argument", "cublasDsymv", "pass incx = 1") {
  double* a = upload(symmetric(4, 1));
  cublasDsymv(blas, lower, 4, &one, a, 4, random_array(4), faulty ? 0 : 1, &zero, allocate(4), 1);  // <- here
}

FAULT(vectors_of_two_types, "invalid-argument", "cublasAxpyEx", "yType = CUDA_R_32F differs from xType") {
  void* y = upload(Doubles(4));
  cublasAxpyEx(blas, 4, &one, real, random_array(4), real, 1, y, faulty ? CUDA_R_32F : real, 1, real);  // <- here
}

FAULT(pivots_from_zero, "invalid-argument", "cusolverDnDgetrs", "count rows from 1 to 3") {
  int* pivots = upload(faulty ? Ints{0, 1, 2} : Ints{1, 2, 3});
  double* a = upload(symmetric(3, 4));
  cusolverDnDgetrs(solver, N, 3, 1, a, 3, pivots, random_array(3), 3, allocate<int>(1));  // <- here
}

FAULT(gmres_with_two_right_sides, "invalid-argument", "cusolverDnIRSXgesv", "nrhs = 2 is more than 1") {
  cusolverDnIRSParams_t params = nullptr;
  cusolverDnIRSInfos_t infos = nullptr;
  cusolverDnIRSParamsCreate(&params);
  cusolverDnIRSInfosCreate(&infos);
  cusolverDnIRSParamsSetRefinementSolver(params, faulty ? CUSOLVER_IRS_REFINE_GMRES : CUSOLVER_IRS_REFINE_CLASSICAL);
  cusolverDnIRSParamsSetSolverPrecisions(params, CUSOLVER_R_64F, CUSOLVER_R_32F);
  std::size_t bytes = 0;
  cusolverDnIRSXgesv_bufferSize(solver, params, 4, 2, &bytes);
  double* a = upload(symmetric(4, 9));
  double* b = random_array(8);
  char* work = allocate<char>(bytes + 1);
  int* info = allocate<int>(1);
  int steps = 0;
  cusolverDnIRSXgesv(solver, params, infos, 4, 2, a, 4, b, 4, allocate(8), 4, work, bytes, &steps, info);  // <- here
}

FAULT(workspace_in_bytes, "short-workspace", "cusolverDnDgeqrf", "lwork * sizeof(double)") {
  double* a = random_array(12);
  int lwork = 0;
  cusolverDnDgeqrf_bufferSize(solver, 4, 3, a, 4, &lwork);
  double* work = nullptr;
  cudaMalloc(&work, faulty ? lwork : lwork * sizeof(double));
  cusolverDnDgeqrf(solver, 4, 3, a, 4, allocate(3), work, lwork, allocate<int>(1));  // <- here
}

FAULT(workspace_of_a_smaller_problem, "short-workspace", "cusolverDnDsyevd", "needs a larger lwork") {
  const auto job = CUSOLVER_EIG_MODE_VECTOR;
  double* a = upload(symmetric(40, 1));
  double* w = allocate(40);
  int lwork = 0;
  cusolverDnDsyevd_bufferSize(solver, job, lower, faulty ? 4 : 40, a, 40, w, &lwork);
  cusolverDnDsyevd(solver, job, lower, 40, a, 40, w, allocate(lwork), lwork, allocate<int>(1));  // <- here
}
