// The Cholesky factorisation of a square solve, by cuSOLVER, which is loaded at first use.
#include "library/backend/square.hpp"
#include "library/cuda/context.hpp"
#include "library/cuda/shared_library.hpp"

#include <cusolverDn.h>
#include <fmt/core.h>

#include <map>

namespace plumbline::backend::cuda {
namespace {

const SharedLibrary& cusolver() {
  static const SharedLibrary library(fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR));
  return library;
}

void check_solver(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw Error(status == CUSOLVER_STATUS_ALLOC_FAILED ? ErrorCode::out_of_memory : ErrorCode::device_failure,
              fmt::format("cuSOLVER failed with status {}", static_cast<int>(status)));
}

}  // namespace

template <class T> void factor_cholesky(Context& context, Out<T> a, Survey* survey) {
  static auto* const set_stream = PLUMBLINE_FIND(cusolver(), cusolverDnSetStream);
  static auto* const ask_sizes = PLUMBLINE_FIND(cusolver(), cusolverDnXpotrf_bufferSize);
  static auto* const potrf = PLUMBLINE_FIND(cusolver(), cusolverDnXpotrf);
  static std::mutex mutex;
  // A handle has memory of its own on the GPU, so each stream gets one. Like cuBLAS's, they are never destroyed.
  static auto* const handles = new std::map<std::pair<Context*, std::uint64_t>, cusolverDnHandle_t>;
  const CurrentGpu current(context.gpu_index());
  const std::scoped_lock lock(mutex);
  cusolverDnHandle_t& handle = (*handles)[{&context, context.generation()}];
  if (!handle) check_solver(PLUMBLINE_FIND(cusolver(), cusolverDnCreate)(&handle));
  check_solver(set_stream(handle, context.stream()));

  constexpr cudaDataType type = is_complex<T> ? CUDA_C_64F : CUDA_R_64F;
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check_solver(ask_sizes(handle, nullptr, CUBLAS_FILL_MODE_LOWER, a.rows, type, a.data, a.leading_dimension(), type,
                         &device_bytes, &host_bytes));
  const Buffer<std::byte> on_device(context, static_cast<Index>(device_bytes));
  const Buffer<std::byte> on_host(context, static_cast<Index>(host_bytes), Memory::shared);
  const Buffer<int> info(context, 1);
  check_solver(potrf(handle, nullptr, CUBLAS_FILL_MODE_LOWER, a.rows, type, a.data, a.leading_dimension(), type,
                     on_device.data(), device_bytes, on_host.data(), host_bytes, info.data()));
  context.copy(&survey->failed_minor, info.data(), sizeof(int));
}

PLUMBLINE_PROVIDE_WIDE(cuda, factor_cholesky);

}  // namespace plumbline::backend::cuda
