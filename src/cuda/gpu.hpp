// One GPU: what its streams share.
#pragma once

#include "cuda/pool.hpp"

#include <cuda_runtime_api.h>

#include <string>

namespace plumbline::backend::cuda {

class Gpu {
 public:
  Gpu(int number, const cudaDeviceProp& properties);

  // As in Backend.
  [[nodiscard]] static bool holds(const void* pointer);
  void check_reachable(const void* first, std::ptrdiff_t lowest, std::ptrdiff_t end) const;

  int index;
  std::string name;
  int multiprocessors;
  /// Bytes of shared memory that one block may have.
  int shared_limit;
  bool reaches_pageable_memory;
  Pool pool;
};

}  // namespace plumbline::backend::cuda
