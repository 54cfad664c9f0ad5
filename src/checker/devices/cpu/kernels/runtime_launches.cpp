// The runtime's launches, and its questions about kernels.
#include <fmt/core.h>

#include <cstring>

#include "checker/contracts/names.hpp"
#include "checker/devices/cpu/kernels/run.hpp"
#include "checker/devices/cpu/properties.hpp"
#include "checker/devices/cpu/replacements.hpp"
#include "checker/state/channel.hpp"

namespace plumbline::devices::cpu::kernels {
namespace {

Function function_at(const void* address) {
  const auto function = registry().function_at(address);
  if (!function) refuse_gpu_code();
  return *function;
}

unsigned most_threads_of(const Function& function) {
  const unsigned bound = function.kernel->description.most_threads;
  return bound != 0 ? std::min(bound, most_threads_in_block) : most_threads_in_block;
}

/// On one multiprocessor. Registers and static shared memory are not known, and set no limit.
int resident_blocks(const Function& function, std::uint64_t threads, std::size_t dynamic_bytes) {
  if (threads > most_threads_of(function) || dynamic_bytes > function.most_dynamic_bytes) return 0;
  const std::uint64_t warps = (threads + kernel::warp_size - 1) / kernel::warp_size;
  return std::min<std::uint64_t>({blocks_per_multiprocessor, threads_per_multiprocessor / kernel::warp_size / warps,
                                  shared_bytes_per_multiprocessor / (dynamic_bytes + reserved_shared_bytes)});
}

struct Objection {
  cudaError_t error;
  std::string reason;
  std::string fix;
};

bool is_within(dim3 size, dim3 limit) { return size.x <= limit.x && size.y <= limit.y && size.z <= limit.z; }

std::optional<Objection> objection_to(const Launch& launch, const Function& function) {
  // CUDA 13 gave up the error of its own.
  const cudaError_t bad_shape = runtime_version() < cuda_13 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
  const std::uint64_t threads = volume(launch.block);
  if (threads == 0 || volume(launch.grid) == 0)
    return {{bad_shape, "It has no thread.", "round the number of blocks up, and skip the launch if there is no work"}};
  if (!is_within(launch.block, largest_block) || threads > most_threads_in_block)
    return {{bad_shape, "A block may have 1024 threads in all, and 64 along z.",
             "use smaller blocks and more of them; the grid comes first, and the block second"}};
  if (!is_within(launch.grid, largest_grid))
    return {{bad_shape, "A grid may have 2147483647 blocks along x, and 65535 along y and z.",
             "put the long side along x"}};
  if (threads > most_threads_of(function))
    return {{cudaErrorInvalidValue, fmt::format("Its __launch_bounds__ allow {} threads.", most_threads_of(function)),
             "use smaller blocks, or raise the bound"}};
  if (launch.dynamic_bytes > function.most_dynamic_bytes)
    return {{cudaErrorInvalidValue,
             fmt::format("It asks for {} bytes of shared memory, and may have {}.", launch.dynamic_bytes,
                         function.most_dynamic_bytes),
             "ask for less, or raise cudaFuncAttributeMaxDynamicSharedMemorySize with cudaFuncSetAttribute"}};
  const std::uint64_t resident = multiprocessors * resident_blocks(function, threads, launch.dynamic_bytes);
  if (launch.is_cooperative && volume(launch.grid) > resident)
    return {{cudaErrorCooperativeLaunchTooLarge, fmt::format("This device holds {} such blocks at once.", resident),
             "size the grid by cudaOccupancyMaxActiveBlocksPerMultiprocessor and the number of multiprocessors"}};
  return std::nullopt;
}

/// The program may be testing for the error. An empty grid is often harmless, and one device is not like another.
void report(const Launch& launch, const Objection& objection) {
  const bool is_benign = volume(launch.grid) == 0 || objection.error == cudaErrorCooperativeLaunchTooLarge;
  state::count_checked();
  state::send_finding({protocol::Rule::invalid_argument, launch.name, launch.site, !is_benign}, state::now(), [&] {
    return protocol::Finding{.rule = protocol::Rule::invalid_argument,
                             .severity = is_benign ? protocol::Severity::note : protocol::Severity::warning,
                             .routine = std::string(launch.name),
                             .headline = fmt::format("the launch of {} fails, and nothing runs", launch.name),
                             .evidence = fmt::format("The grid is {} x {} x {} blocks of {} x {} x {} threads. {}",
                                                     launch.grid.x, launch.grid.y, launch.grid.z, launch.block.x,
                                                     launch.block.y, launch.block.z, objection.reason),
                             .fix = objection.fix,
                             .trace = state::trace_of(launch.site)};
  });
}

void copy_arguments(Launch& launch, void* const* arguments) {
  const std::span parameters(launch.kernel->parameters, launch.kernel->parameter_count);
  std::size_t room = 0;
  for (const kernel::Parameter& parameter : parameters) room += parameter.bytes + parameter.alignment;
  launch.values.resize(room);
  void* next = launch.values.data();
  for (const kernel::Parameter& parameter : parameters) {
    std::align(parameter.alignment, parameter.bytes, next, room);
    launch.arguments.push_back(std::memcpy(next, *arguments++, parameter.bytes));
    next = static_cast<char*>(next) + parameter.bytes;
  }
}

template <bool is_cooperative>
cudaError_t launch_kernel(const void* address, dim3 grid, dim3 block, void** arguments, std::size_t dynamic_bytes,
                          cudaStream_t stream) {
  const Function function = function_at(address);
  const kernel::Kernel& kernel = *function.kernel;
  if (arguments == nullptr && kernel.parameter_count > 0) return fail(cudaErrorInvalidValue);
  if (const LockedTracker tracker; tracker->ending(handle_of(stream)) != nullptr)
    return fail(cudaErrorInvalidResourceHandle);
  const auto launch =
      std::make_shared<Launch>(Launch{contracts::lasting(kernel.description.name), state::current_stack(), &kernel,
                                      grid, block, dynamic_bytes, is_cooperative});
  if (const auto objection = objection_to(*launch, function)) {
    report(*launch, *objection);
    return fail(objection->error);
  }
  copy_arguments(*launch, arguments);
  cpu_device().submit(
      handle_of(stream),
      [launch](const state::Stream& running_in) {
        if (cpu_device().outcome.has_failed()) return;
        Run run(*launch, running_in);
        run.execute();
        run.conclude();
      },
      cudaGraphNodeTypeKernel, launch);
  return cudaSuccess;
}

cudaError_t launch_with_attributes(const cudaLaunchConfig_t* given, const void* address, void** arguments) {
  if (given == nullptr) return fail(cudaErrorInvalidValue);
  bool is_cooperative = false;
  for (const cudaLaunchAttribute& attribute : std::span(given->attrs, given->numAttrs)) {
    const auto& cluster = attribute.val.clusterDim;
    if (attribute.id == cudaLaunchAttributeClusterDimension && volume({cluster.x, cluster.y, cluster.z}) > 1)
      state::stop("the CPU device cannot run thread block clusters; run the program on a GPU");
    if (attribute.id == cudaLaunchAttributeCooperative) is_cooperative = attribute.val.cooperative != 0;
  }
  return (is_cooperative ? launch_kernel<true> : launch_kernel<false>)(address, given->gridDim, given->blockDim,
                                                                       arguments, given->dynamicSmemBytes,
                                                                       given->stream);
}

cudaError_t get_attributes(cudaFuncAttributes* result, const void* address) {
  constexpr int usual_registers = 32;
  const Function function = function_at(address);
  cudaFuncAttributes found{};
  found.maxThreadsPerBlock = most_threads_of(function);
  found.numRegs = usual_registers;
  found.ptxVersion = found.binaryVersion = architecture;
  found.maxDynamicSharedSizeBytes = function.most_dynamic_bytes;
  found.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  return give(result, found);
}

cudaError_t set_attribute(const void* address, cudaFuncAttribute attribute, int value) {
  Function function = function_at(address);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  if (value < 0 || std::cmp_greater(value, most_shared_bytes)) return fail(cudaErrorInvalidValue);
  function.most_dynamic_bytes = value;
  registry().set(function);
  return cudaSuccess;
}

cudaError_t occupancy(int* blocks, const void* address, int threads, std::size_t dynamic_bytes) {
  return threads > 0 ? give(blocks, resident_blocks(function_at(address), threads, dynamic_bytes))
                     : fail(cudaErrorInvalidValue);
}

}  // namespace

void add_launches(Replacements& table) {
  REPLACE(cudaLaunchKernel, launch_kernel<false>);
  REPLACE(cudaLaunchCooperativeKernel, launch_kernel<true>);
  REPLACE(cudaLaunchKernelExC, launch_with_attributes);
  REPLACE(cudaFuncGetAttributes, get_attributes);
  REPLACE(cudaFuncSetAttribute, set_attribute);
  REPLACE(cudaOccupancyMaxActiveBlocksPerMultiprocessor, occupancy);
  REPLACE(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
          [](int* blocks, const void* address, int threads, std::size_t dynamic_bytes, unsigned) {
            return occupancy(blocks, address, threads, dynamic_bytes);
          });
  REPLACE(cudaOccupancyAvailableDynamicSMemPerBlock, [](std::size_t* bytes, const void* address, int blocks, int) {
    if (blocks <= 0 || blocks > blocks_per_multiprocessor) return fail(cudaErrorInvalidValue);
    return give(bytes, std::min(function_at(address).most_dynamic_bytes,
                                shared_bytes_per_multiprocessor / blocks - reserved_shared_bytes));
  });
  add_ignored(table, {"cudaFuncSetCacheConfig", "cudaFuncSetSharedMemConfig"});
  for (const char* name :
       {"__cudaLaunchKernel", "__cudaPushCallConfiguration", "cudaLaunchCooperativeKernelMultiDevice"})
    table[name] = reinterpret_cast<void*>(refuse_gpu_code);
}

}  // namespace plumbline::devices::cpu::kernels
