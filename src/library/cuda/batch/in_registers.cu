// Chooses the narrowest kernel that holds the columns of a batch's members. in_registers.cuh has the method.
#include "library/cuda/batch/in_registers.cuh"

#include "library/cuda/batch/square.hpp"
#include "library/cuda/batch/tuning.hpp"
#include "library/cuda/device/launch.cuh"

namespace plumbline::backend::cuda {
namespace {

template <class N, int C>
__global__ void __launch_bounds__(tuning::batch::register_threads)
    solve_each(const __grid_constant__ RegisterProblem<N> problem, const __grid_constant__ Verdicts verdicts) {
  RegisterSolver<N, C>(problem).run(verdicts);
}

template <class N, int C> bool start_if_wide_enough(Context& context, const SquareBatch& batch, Verdicts verdicts) {
  if (batch.order() > C) return false;
  constexpr int lanes = RegisterSolver<N, C>::lanes;
  constexpr int bytes = RegisterSolver<N, C>::member_bytes;
  constexpr int members = tuning::batch::register_threads / lanes;
  launch(context, solve_each<N, C>,
         {divide_up(batch.a.count, members), members * lanes, static_cast<std::size_t>(members) * bytes},
         {retyped<const N>(batch.a), retyped<const N>(batch.b), retyped<N>(batch.x),
          batch.shape == SquareShape::positive_definite, runs_down(batch.a.first), growth_per_entry(batch.order()),
          static_cast<Part<N>>(batch.tolerated_gap())},
         verdicts);
  return true;
}

template <class N, int... Widths> bool start_narrowest(Context& context, const SquareBatch& batch, Verdicts verdicts) {
  return (start_if_wide_enough<N, Widths>(context, batch, verdicts) || ...);
}

}  // namespace

bool solve_in_registers(Context& context, const SquareBatch& batch, Verdicts verdicts) {
  return with_element_type(batch, [&]<class T>(T) {
    // Narrower steps repay their compilation only for the commonest type.
    if constexpr (std::is_same_v<T, double>) {
      return start_narrowest<T, 4, 8, 12, 16, 24, 32>(context, batch, verdicts);
    } else {
      return start_narrowest<Native<T>, 4, 8, 16, 24, 32>(context, batch, verdicts);
    }
  });
}

}  // namespace plumbline::backend::cuda
