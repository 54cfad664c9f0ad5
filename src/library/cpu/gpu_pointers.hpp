// Tells a GPU's memory from the host's.
#pragma once

namespace plumbline::backend::cpu {

/// Throws Error(device_mismatch) for memory that only a GPU can read. It neither loads nor starts CUDA's driver: a
/// process that has not done both has no such memory.
void refuse_gpu_pointer(const void* pointer);

}  // namespace plumbline::backend::cpu
