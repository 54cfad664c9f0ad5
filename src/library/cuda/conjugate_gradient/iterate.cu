// Launches the kernel of iterate.cuh, on as many blocks as the GPU holds at once.
#include "library/cuda/conjugate_gradient/iterate.cuh"

namespace plumbline::backend::cuda {
namespace {

template <class Problem>
CgScalars run(Context& context, const void* kernel, const CsrIndices& a, Problem problem, CgScalars scalars) {
  const CurrentGpu current(context.gpu_index());
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, tile_threads, 0), "size a grid");
  // Every block gets about as many tiles as the busiest, and the barriers no more blocks than that takes.
  const Index turns = divide_up(problem.tiles, Index{resident} * context.gpu().multiprocessors);
  const Index blocks = divide_up(problem.tiles, turns);
  const Buffer<int> arrivals(context, 1);
  const Buffer<Complex<double>> slots(context, 2 * blocks);
  const Buffer<CgScalars> result(context, 1, Memory::shared);
  WholeGrid<tile_threads> grid{arrivals.data(), slots.data()};
  CgScalars* target = result.data();
  while (scalars.status == CgScalars::Status::running) {
    Index pause =
        scalars.steps + divide_up(tuning::cg::work_per_launch, a.rows + a.entries + tuning::cg::least_step_work);
    void* arguments[] = {&problem, &grid, &scalars, &pause, static_cast<void*>(&target)};
    context.fill(arrivals.data(), 0, sizeof(int));
    check(cudaLaunchCooperativeKernel(kernel, blocks, tile_threads, arguments, 0, context.stream()), "launch a kernel");
    ++Context::launches;
    context.wait();
    scalars = *target;
  }
  return scalars;
}

}  // namespace

template <class T>
CgScalars cg_iterate(Context& context, const CsrPlan& a, const T* values, CgVectorsOf<T> v, CgScalars scalars) {
  using N = Native<T>;
  const auto& plan = static_cast<const TiledCsr&>(a);
  const Buffer<N> carries(context, carry_count(plan));
  return a.indices.visit([&]<class I>(const I* offsets, const I* columns) {
    const CgProblem<N, I> problem{tiled<T>(plan, offsets, columns, {values, {}, false}),
                                  a.indices.rows,
                                  static_cast<unsigned>(plan.tiles()),
                                  carries.data(),
                                  {v.diagonal, native(v.x), native(v.z), native(v.p), native(v.q)}};
    return run(context, reinterpret_cast<const void*>(take_steps<N, I>), a.indices, problem, scalars);
  });
}

PLUMBLINE_PROVIDE(cuda, cg_iterate);

}  // namespace plumbline::backend::cuda
