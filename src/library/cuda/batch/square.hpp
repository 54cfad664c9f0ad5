// The GPU's methods for a batch of square systems.
#pragma once

#include "library/backend/batch/square.hpp"

namespace plumbline::backend::cuda {

/// False, having done nothing, if a member does not fit in a block's registers and shared memory.
template <class T> bool solve_in_registers(Context& context, const SquareBatch& batch, Verdicts verdicts);

void solve_triangles(Context& context, const SquareBatch& batch, Verdicts verdicts);

}  // namespace plumbline::backend::cuda
