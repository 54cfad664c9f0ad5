#include "library/cuda/status.hpp"

#include <plumbline/error.hpp>

#include <fmt/core.h>

namespace plumbline::backend::cuda {

void fail(cudaError_t status, const char* action) {
  throw Error(status == cudaErrorMemoryAllocation ? ErrorCode::out_of_memory : ErrorCode::device_failure,
              fmt::format("CUDA could not {}: {} ({})", action, cudaGetErrorString(status), cudaGetErrorName(status)));
}

}  // namespace plumbline::backend::cuda
