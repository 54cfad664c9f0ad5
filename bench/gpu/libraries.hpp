// Calling NVIDIA's libraries.
#pragma once

#include "platform.hpp"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <fmt/core.h>

#include <source_location>

namespace plumbline::bench {

/// Every one of the libraries reports success as 0.
template <class Status> void check(Status status, std::source_location where = std::source_location::current()) {
  if (status != Status{})
    throw std::runtime_error(fmt::format("CUDA status {} at {}:{}", +status, where.file_name(), where.line()));
}

/// Calls create(&handle, arguments...), and destroy(handle) after the last use.
template <class Object, class Status, class... Parameters, class Destroy, class... Arguments>
std::shared_ptr<Object> make(Status (*create)(Object**, Parameters...), Destroy destroy, Arguments... arguments) {
  Object* handle = nullptr;
  check(create(&handle, arguments...));
  return {handle, destroy};
}

inline std::shared_ptr<void> workspace(std::size_t bytes) {
  return make<void, cudaError_t, std::size_t>(cudaMalloc, cudaFree, std::max<std::size_t>(bytes, 1));
}

struct Handles {
  explicit Handles(cudaStream_t stream) {
    check(cublasSetStream(blas.get(), stream));
    check(cusolverDnSetStream(solver.get(), stream));
    check(cusparseSetStream(sparse.get(), stream));
    check(curandSetStream(random.get(), stream));
  }

  std::shared_ptr<cublasContext> blas = make(cublasCreate, cublasDestroy);
  std::shared_ptr<cusolverDnContext> solver = make(cusolverDnCreate, cusolverDnDestroy);
  std::shared_ptr<cusparseContext> sparse = make(cusparseCreate, cusparseDestroy);
  std::shared_ptr<curandGenerator_st> random =
      make(curandCreateGenerator, curandDestroyGenerator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
};

inline cublasOperation_t native(Op op) {
  if (op == Op::none) return CUBLAS_OP_N;
  return op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}

/// CUDA's type for T.
template <class T> using Native = decltype(pick<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));

}  // namespace plumbline::bench
