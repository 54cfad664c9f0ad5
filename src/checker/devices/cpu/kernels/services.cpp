// What a program built by `plumbline nvcc` calls directly. It finds the table through cudaGetExportTable.
#include <cstring>

#include "checker/contracts/names.hpp"
#include "checker/devices/cpu/kernels/block.hpp"
#include "checker/devices/cpu/kernels/findings.hpp"
#include "checker/devices/cpu/kernels/reach.hpp"
#include "checker/devices/cpu/replacements.hpp"

namespace plumbline::devices::cpu::kernels {
namespace {

/// No context has this address, so cudaDeviceReset leaves the program's variables where they are.
constexpr Address context_of_variables = 1;

ByteRange range_of(const void* start, std::size_t bytes) {
  return {reinterpret_cast<Address>(start), reinterpret_cast<Address>(start) + bytes};
}

void add_variable(const void* address, std::size_t bytes, const char* name, kernel::Space space, bool is_const) {
  if (address == nullptr) {
    registry().has_variable_templates = true;
    return;
  }
  registry().add({range_of(address, bytes), contracts::lasting(name).c_str(), space, is_const});
  LockedTracker()->memory.add(
      {.bytes = range_of(address, bytes),
       .kind = space == kernel::Space::managed ? state::MemoryKind::managed : state::MemoryKind::device,
       .made = state::current_stack(),
       .context = context_of_variables});
}

kernel::Space space_of(const void* pointer) {
  const Worker::Unwatched unwatched;
  const Worker& worker = Worker::current();
  const auto address = reinterpret_cast<Address>(pointer);
  if (worker.shared->holds(address)) return kernel::Space::shared;
  if (address - worker.block->stacks().begin < worker.block->stacks().size()) return kernel::Space::local;
  const auto variable = registry().variable_at(address);
  return variable && variable->space == kernel::Space::constant ? variable->space : kernel::Space::global;
}

Block& running_block() {
  Worker& worker = Worker::current();
  if (!worker.is_in_kernel()) refuse(worker, "a barrier or a warp's operation in a function that Thrust or CUB calls");
  return *worker.block;
}

/// The same, without the cost of asking for this library's thread-local variables.
Block& running_block(void* known) { return known != nullptr ? *static_cast<Block*>(known) : running_block(); }

void abort_kernel(cudaError_t error, const char* message) {
  Worker& worker = Worker::current();
  if (message != nullptr) std::fputs(message, stderr);
  worker.run->abandon(error);
  worker.block->stop_thread();
}

/// Host code that is running as the device's work.
struct Visit {
  Visit(const char* name, const state::Stream& stream)
      : launch{contracts::lasting(name), state::current_stack()}, run(launch, stream) {}

  Veil::Lifted lifted{cpu_device().arena.veil};
  Launch launch;
  Run run;
  std::optional<Worker::Engaged> worker;
};

thread_local Visit* visit = nullptr;

void enter_device(const char* name, cudaStream_t handle, kernel::ThreadVariables variables) {
  const state::Stream stream = cpu_device().stream(reinterpret_cast<Address>(handle));
  if (stream.capturing) refuse(Worker::current(), std::string(name) + " in a graph's capture");
  wait_for(cpu_device().scheduler.ahead_of(stream));
  visit = new Visit(name, stream);
  visit->worker.emplace(visit->run, variables);
}

void leave_device() {
  const std::unique_ptr<Visit> ending(std::exchange(visit, nullptr));
  ending->worker.reset();
  ending->run.conclude();
}

constexpr kernel::Services services{
    .add_kernel = [](const kernel::Kernel& kernel) { registry().set({&kernel}); },
    .add_variable = add_variable,
    .pass_from_host = report_variable_on_host,
    .check = [](const kernel::Access& access) { Worker::current().reach->check(access); },
    .misaligned = [](const kernel::Access& access, std::size_t alignment, const char* type,
                     bool whole) { report_misaligned(Worker::current(), access, alignment, type, whole); },
    .undefined = [](kernel::Arithmetic arithmetic,
                    Address site) { report_arithmetic(Worker::current(), arithmetic, site); },
    .overrun_local = [](const char* name, long long index, std::size_t extent,
                        Address site) { fault_in_local_array(Worker::current(), name, index, extent, site); },
    .shared_memory = [](const void* key, const char* name,
                        std::size_t bytes) { return Worker::current().shared->place_of(key, name, bytes); },
    .is_shared =
        [](const void* address) { return Worker::current().shared->holds(reinterpret_cast<Address>(address)); },
    .space_of = space_of,
    .barrier = [](void* block, bool vote, int line,
                  Address site) noexcept { return running_block(block).barrier(vote, line, site); },
    .grid_barrier = [](Address site) { running_block().grid_barrier(site); },
    .partial_barrier = [](unsigned number, unsigned threads,
                          Address site) { running_block().partial_barrier(number, threads, site); },
    .is_cooperative = [] { return Worker::current().is_in_kernel() && Worker::current().run->launch.is_cooperative; },
    .exchange = [](void* block, unsigned mask, unsigned long long value, Address site) noexcept
        -> const kernel::Exchange& { return running_block(block).exchange(mask, value, site); },
    .converge = [](void* block, const void* frame,
                   const kernel::Access& access) { return running_block(block).converge(frame, access); },
    .pause = [](Address polled) { running_block().pause(polled); },
    .print =
        [](const char* text) {
          const Worker::Unwatched unwatched;
          Worker::current().run->print(Worker::current().block_number, text);
        },
    .add_to_heap =
        [](const void* start, std::size_t bytes) {
          const Worker::Unwatched unwatched;
          registry().add({range_of(start, bytes), nullptr});
        },
    .remove_from_heap = [](const void* start) { registry().remove(reinterpret_cast<Address>(start)); },
    .abort_kernel = abort_kernel,
    .refuse = [](const char* feature) { refuse(Worker::current(), feature); },
    .enter_device = enter_device,
    .leave_device = leave_device,
};

}  // namespace

void add_services(Replacements& table) {
  REPLACE(cudaGetExportTable, [](const void** result, const cudaUUID_t* name) {
    const bool is_ours = name != nullptr && std::memcmp(name, &kernel::services_name, sizeof *name) == 0;
    if (is_ours) registry().is_in_use = true;
    return is_ours ? give(result, &services) : fail(cudaErrorNotSupported);
  });
}

}  // namespace plumbline::devices::cpu::kernels
