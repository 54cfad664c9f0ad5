// Chooses the crew for the members of a batch: the narrowest that holds their columns. in_registers.cuh has the method.
#include "library/cuda/batch/in_registers.cuh"

#include "library/cuda/batch/square.hpp"
#include "library/cuda/device/launch.cuh"

namespace plumbline::backend::cuda {
namespace {

template <class N, class Crew>
__global__ void __launch_bounds__(Crew::most_threads)
    solve_each(const __grid_constant__ RegisterProblem<N> problem, const __grid_constant__ Verdicts verdicts) {
  RegisterSolver<N, Crew>(problem).run(verdicts);
}

template <class N> class Launcher {
 public:
  Launcher(Context& context, const SquareBatch& batch, Verdicts verdicts)
      : context_(context), batch_(batch), verdicts_(verdicts) {}

  template <int C, int Lanes = std::bit_ceil(unsigned{C})> [[nodiscard]] bool in_warps() const {
    if (batch_.order() > C) return false;
    // The members of a warp start as far apart in the banks as their lanes reach.
    constexpr int bank_bytes = 128;
    constexpr int reach = std::max<int>(Lanes * sizeof(N), 16) % bank_bytes;
    constexpr int bytes = divide_up(RegisterLayout<N>{C}.crew - reach, bank_bytes) * bank_bytes + reach;
    const int members = std::min(tuning::batch::threads / Lanes,
                                 context_.gpu().shared_limit / bytes * Lanes / warp_size * warp_size / Lanes);
    return start<WarpCrew<N, C, Lanes>>(1, bytes, members, members * Lanes);
  }

  template <int C> [[nodiscard]] bool in_blocks() const {
    using Crew = BlockCrew<N, C>;
    const Index slices = divide_up(batch_.order(), C);
    const Index rows = divide_up(slices * C, warp_size) * warp_size;
    if (rows * slices > Crew::most_threads) return false;
    const auto count = static_cast<int>(slices);
    const int bytes = RegisterLayout<N>{count * C}.crew + Crew::own_bytes(static_cast<int>(rows), count);
    return start<Crew>(count, bytes, context_.gpu().shared_limit >= bytes ? 1 : 0, static_cast<int>(rows * slices));
  }

 private:
  template <class Crew> [[nodiscard]] bool start(int slices, int bytes, int members, int threads) const {
    if (members == 0) return false;
    const RegisterProblem<N> problem{retyped<const N>(batch_.a),
                                     retyped<const N>(batch_.b),
                                     retyped<N>(batch_.x),
                                     batch_.shape == SquareShape::positive_definite,
                                     runs_down(batch_.a.first),
                                     slices,
                                     bytes,
                                     growth_per_entry(batch_.order()),
                                     tolerated_asymmetry(batch_.order())};
    launch(context_, solve_each<N, Crew>,
           {divide_up(batch_.a.count, members), threads, static_cast<std::size_t>(members) * bytes}, problem,
           verdicts_);
    return true;
  }

  Context& context_;
  const SquareBatch& batch_;
  Verdicts verdicts_;
};

}  // namespace

template <class T> bool solve_in_registers(Context& context, const SquareBatch& batch, Verdicts verdicts) {
  const Launcher<Native<T>> launcher(context, batch, verdicts);
  if (launcher.template in_warps<4>() || launcher.template in_warps<8>() || launcher.template in_warps<12>() ||
      launcher.template in_warps<16>() || launcher.template in_warps<24>() || launcher.template in_warps<32>())
    return true;
  // A thread of a block has room for 64 registers of the matrix.
  constexpr int wide = sizeof(T) <= 8 ? 32 : 16;
  constexpr int narrow = sizeof(T) <= 8 ? 24 : 20;
  const bool pads_less = divide_up(batch.order(), narrow) * narrow < divide_up(batch.order(), wide) * wide;
  return (pads_less && launcher.template in_blocks<narrow>()) || launcher.template in_blocks<wide>() ||
         launcher.template in_blocks<narrow>();
}

#define PLUMBLINE_INSTANTIATE(T) template bool solve_in_registers<T>(Context&, const SquareBatch&, Verdicts);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cuda
