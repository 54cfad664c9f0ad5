// Chooses the method for a batch of square systems.
#include "library/cuda/batch/square.hpp"

#include "library/cuda/batch/tuning.hpp"
#include "library/cuda/context.hpp"

namespace plumbline::backend::cuda {

bool solve_members(Context& context, const SquareBatch& batch, Verdicts verdicts) {
  if (batch.is_triangular()) return solve_triangles(context, batch, verdicts);
  if (solve_in_registers(context, batch, verdicts) || solve_in_panels(context, batch, verdicts)) return true;
  const Index at_once = std::min<Index>(batch.a.count, context.gpu().multiprocessors);
  if (batch.order() * batch.order() > tuning::batch::squared_order_of_equal_time * at_once) return false;
  solve_listed(context, batch, nullptr, batch.a.count, verdicts);
  return true;
}

}  // namespace plumbline::backend::cuda
