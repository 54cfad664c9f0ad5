// The GPU's methods for a batch of square systems.
#pragma once

#include "library/backend/batch/square.hpp"

namespace plumbline::backend::cuda {

/// False, having done nothing, if a member has more rows than a warp has lanes.
bool solve_in_registers(Context& context, const SquareBatch& batch, Verdicts verdicts);

/// False, having done nothing, if a member has more rows than a block has threads or shared memory for.
bool solve_in_panels(Context& context, const SquareBatch& batch, Verdicts verdicts);

/// False, having done nothing, if shared memory cannot hold a member's unknowns.
bool solve_triangles(Context& context, const SquareBatch& batch, Verdicts verdicts);

}  // namespace plumbline::backend::cuda
