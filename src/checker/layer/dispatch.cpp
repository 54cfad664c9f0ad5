// Where every intercepted call arrives. Its name decides, once, whether it is checked, counted, emulated or passed on.
#include <fmt/core.h>

#include <cstring>

#include "checker/devices/cpu/loaded.hpp"
#include "checker/devices/gpu/gpu_device.hpp"
#include "checker/devices/redirect/redirector.hpp"
#include "checker/layer/callers.hpp"
#include "checker/layer/checker.hpp"
#include "checker/layer/descriptors.hpp"
#include "checker/layer/emulated_call.hpp"
#include "checker/layer/host_access.hpp"
#include "checker/layer/refusals.hpp"
#include "checker/vendors/cublas/grouped.hpp"

namespace plumbline::layer {
namespace {

Checker* checker = nullptr;
Redirector* redirector = nullptr;

struct Route {
  std::string name;  ///< As in source.
  const contracts::Routine* routine = nullptr;
  void* replacement = nullptr;
  Observer observer = nullptr;
  Candidate* candidate = nullptr;  ///< Set if `plumbline run` may replace it.
  bool per_thread = false;
  bool is_helper = false;  ///< It computes nothing, and is not counted.
  bool creates = false;
  state::Resource resource = state::Resource::descriptor;  ///< What it creates.
  bool destroys = false;
  bool waits = false;  ///< For the device: to free a handle's memory, or to fetch a result.
};

constexpr std::array<std::string_view, 3> handle_creators{"cublasCreate", "cusolverDnCreate", "cusparseCreate"};

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

bool is_runtime(std::string_view name) { return name.starts_with("cuda") || name.starts_with("__cuda"); }

Route* make_route(std::string_view symbol) {
  auto* route = new Route{std::string(symbol), contracts::find_routine(symbol)};
  route->per_thread = symbol.ends_with("_ptsz") || symbol.ends_with("_ptds");
  if (route->per_thread) symbol.remove_suffix(5);
  if (const std::size_t suffix = route->name.find("_v2"); suffix != std::string::npos) route->name.erase(suffix, 3);
  if (!setup.on_gpu) route->replacement = emulation::find_replacement(symbol);
  route->observer = find_observer(symbol);
  if (redirector != nullptr) route->candidate = Candidate::make(route->routine);
  const bool is_library = !is_runtime(symbol) && symbol != "cusparseCreateIdentityPermutation";
  route->creates = is_library && has_any(symbol, {"Create", "_create"});
  if (std::ranges::count(handle_creators, route->name) > 0) route->resource = state::Resource::handle;
  route->destroys = is_library && has_any(symbol, {"Destroy", "_destroy"});
  route->waits = (route->name.ends_with("Destroy") && !has_any(symbol, {"IRS"})) ||
                 has_any(symbol, {"Shutdown", "GetResidual", "GetSweeps"});
  route->is_helper = route->creates || route->destroys || (is_library && route->replacement != nullptr) ||
                     has_any(symbol, {"Set", "Get", "_get", "_bufferSize", "Logger", "Init", "Shutdown", "Alloc",
                                      "Free", "Fallback", "RequestResidual", "Xerbla", "DeviceSelect", "Heuristic"});
  if (symbol == "cusolverMgGetrf" || symbol == "cusolverMgGetrs") route->is_helper = false;
  return route;
}

const Route& route_of(Entry& entry) {
  const std::atomic_ref<void*> slot(entry.route);
  if (slot.load() == nullptr) slot.store(make_route(entry.name));
  return *static_cast<Route*>(slot.load());
}

[[noreturn]] void cannot_emulate(const Route& route, std::string_view detail = {}) {
  if (has_any(route.name, {"Launch", "PushCallConfiguration"}))
    state::stop("the CPU device cannot run the program's own kernels; run it on a GPU");
  state::stop(fmt::format("the CPU device cannot run {}{}{}; run the program on a GPU", route.name,
                          detail.empty() ? "" : " with ", detail));
}

void call_real(Frame& frame) {
  if (frame.entry->real == nullptr) state::stop(fmt::format("no loaded library has {}", frame.entry->name));
  plumbline_forward(&frame, frame.entry->real);
}

void pass_unchecked(const Route& route, Frame& frame, std::string_view detail = {}) {
  ++state::unchecked_counter(route.name);
  if (!setup.on_gpu) cannot_emulate(route, detail);
  call_real(frame);
  const std::scoped_lock lock(checker->tracker.mutex);
  checker->tracker.launched(std::nullopt);
}

void run_helper(const Route& route, Frame& frame) {
  const Address first = word(frame, 0);
  state::Tracker& tracker = checker->tracker;
  if (route.destroys && first != 0) {  // Before the fact, because another thread may be given the address at once.
    const std::scoped_lock lock(tracker.mutex);
    forget_descriptor(first);
    tracker.ended(first, {route.name, {frame.stack[-1]}, 0});
  }
  if (route.replacement != nullptr) {
    plumbline_forward(&frame, route.replacement);
  } else if (!setup.on_gpu && (emulation::is_emulated_handle(first) ||
                               has_any(route.name, {"SpCreate", "XtCreate", "RfCreate", "MgCreate"}))) {
    cannot_emulate(route);
  } else {
    call_real(frame);
  }
  const auto status = static_cast<int>(frame.integer_result);
  if (status == 0 && route.observer != nullptr) route.observer(frame);
  if (!route.creates && !route.waits) return;
  if (route.waits && !setup.on_gpu) emulation::synchronize_device();
  if (status == 0 && route.resource == state::Resource::handle) tracker.device.prepare();

  const std::scoped_lock lock(tracker.mutex);
  if (route.waits) tracker.order.synchronize_all();
  // The new object comes back through the first argument, or through the second after a handle.
  const auto* result = reinterpret_cast<const Address*>(route.name.ends_with("Plan") ? word(frame, 1) : first);
  if (route.creates && result != nullptr && status == 0) tracker.created(*result, route.resource);
  // A failed creation leaves the variable as it was, which may be a descriptor that is still good.
  if (route.creates && result != nullptr && status != 0 && !state::is_readable(*result))
    tracker.ended(*result, {route.name, {frame.stack[-1]}, status});
}

/// Adds what the call's handle and descriptors hold, and gives its stream; or reports the one that cannot be used.
std::optional<state::Stream> expand_if_usable(Arguments& arguments, state::Site site) {
  state::Tracker& tracker = checker->tracker;
  const auto refuse = [&](const auto& report, const auto& culprit) {
    if (arguments.routine->step != contracts::Step::compute) return std::nullopt;
    const contracts::Call call{arguments};
    rules::Inspection inspection(call, tracker, {}, {arguments.routine, site, state::now()});
    report(inspection, culprit);
    state::count_checked();
    return std::nullopt;
  };
  std::unique_lock lock(tracker.mutex);
  if (const auto* handle = rules::unusable_handle(arguments, tracker)) return refuse(rules::report_handle, *handle);
  lock.unlock();
  const Address stream = expand(arguments);
  lock.lock();
  const bool is_queued = arguments.routine->step != contracts::Step::size_query;
  if (is_queued && rules::is_destroyed(stream, tracker)) return refuse(rules::report_stream, stream);
  lock.unlock();
  return tracker.device.stream(stream);
}

/// The parts of a grouped call run as one, so each is inspected around all the later ones.
int check_on_gpu(std::span<Arguments> parts, const state::Stream& stream, state::Site site, Frame& frame) {
  return checker->check(std::move(parts.front()), stream, site, [&](const rules::Inspection& inspection) {
    if (parts.size() > 1) return check_on_gpu(parts.subspan(1), stream, site, frame);
    const contracts::Routine& routine = inspection.call.routine();
    if (routine.step == contracts::Step::compute) state::count_checked();
    call_real(frame);
    return routine.legacy ? 0 : static_cast<int>(frame.integer_result);
  });
}

void check_routine(const contracts::Routine& routine, Frame& frame) {
  const state::Site site{frame.stack[-1]};
  Arguments arguments = decode(routine, frame);
  if (routine.returns) {
    void* result = model::is_floating(*routine.returns) ? frame.float_results : &frame.integer_result;
    arguments.add("result", contracts::Kind::pointer, reinterpret_cast<Index>(result)).element = *routine.returns;
  }
  const auto stream = expand_if_usable(arguments, site);
  if (!stream) {
    frame.integer_result = 1;  // NOT_INITIALIZED, in all three libraries.
    if (setup.on_gpu) call_real(frame);
    return;
  }
  std::vector<Arguments> calls;
  if (arguments.find("group_count") != nullptr) calls = contracts::split_groups(arguments);
  const std::span<Arguments> parts = calls.empty() ? std::span(&arguments, 1) : std::span(calls);
  if (setup.on_gpu) {
    check_on_gpu(parts, *stream, site, frame);
    return;
  }
  int status = 0;
  for (Arguments& part : parts) status = status != 0 ? status : emulate_call(*checker, std::move(part), *stream, site);
  if (routine.step == contracts::Step::compute) state::count_checked();
  if (routine.legacy && status != 0) emulation::legacy_status = status;
  if (!routine.legacy) frame.integer_result = status;
}

void* dispatch(Frame& frame) {
  if (Inside::now()) return frame.entry->real;
  const Route& route = route_of(*frame.entry);
  if (is_runtime(route.name)) {
    emulation::per_thread_default = route.per_thread;
    if (route.replacement != nullptr) return route.replacement;
    if (has_any(route.name, {"GetError", "RuntimeGetVersion", "CreateChannelDesc"})) return frame.entry->real;
    cannot_emulate(route);
  }
  if (is_vendors_own(frame)) return frame.entry->real;
  if (setup.on_gpu && (route.name == "cublasAlloc" || route.name == "cublasFree")) {
    const gpu::OnProgramsBehalf behalf;
    call_real(frame);
    return nullptr;
  }

  const Inside inside;
  const bool is_query = route.routine != nullptr && route.routine->step == contracts::Step::size_query;
  if (route.routine == nullptr || (is_query && setup.on_gpu)) {
    route.is_helper ? run_helper(route, frame) : pass_unchecked(route, frame);
    return nullptr;
  }
  try {
    check_routine(*route.routine, frame);
  } catch (const contracts::Unsupported& reason) {
    pass_unchecked(route, frame, reason.what());
  } catch (const std::exception& error) {
    state::stop(fmt::format("checking {} failed: {}", route.name, error.what()));
  }
  return nullptr;
}

/// Stays for the answer, which may be what the program gives up on.
void* dispatch_on_cpu(Frame& frame) {
  if (Inside::now()) return frame.entry->real;
  const Route& route = route_of(*frame.entry);
  const emulation::Veil::Lifted lifted(emulation::cpu_device().arena.veil);
  void* next = dispatch(frame);
  if (next != nullptr && next != route.replacement) return next;
  if (next != nullptr) plumbline_forward(&frame, next);
  if (route.replacement != nullptr || route.creates || (route.routine != nullptr && !route.routine->legacy))
    note_refusal(route.name, is_runtime(route.name), frame);
  return nullptr;
}

/// For `plumbline run`. On the CPU device, dispatch_on_cpu() stands in for the vendor.
void* dispatch_to_kernels(Frame& frame) {
  if (Inside::now()) return frame.entry->real;
  const Route& route = route_of(*frame.entry);
  if (!is_runtime(route.name) && is_vendors_own(frame)) return frame.entry->real;
  if (const Inside inside; route.candidate != nullptr && redirector->replace(*route.candidate, frame)) return nullptr;
  if (setup.on_gpu) {
    const Inside inside;  // What one library calls in another is never replaced.
    call_real(frame);
  } else if (void* next = dispatch_on_cpu(frame)) {
    return next;
  }
  if (!route.is_helper || static_cast<int>(frame.integer_result) != 0) return nullptr;
  const Inside inside;
  if (setup.on_gpu && route.observer != nullptr) route.observer(frame);
  redirector->prepare_after(route.name);
  return nullptr;
}

}  // namespace
}  // namespace plumbline::layer

extern "C" __attribute__((visibility("default"))) plumbline::layer::Dispatch plumbline_start_layer(
    const plumbline::layer::Preload& preload) {
  using namespace plumbline;
  using layer::checker;
  state::open_channel(*preload.session);
  layer::setup = {preload.find_real, state::setting("DEVICE") == "gpu"};
  emulation::find_loaded = layer::setup.find_real;
  if (!layer::setup.on_gpu) checker = new layer::Checker(emulation::cpu_device().tracker);
  if (const std::string run = state::setting("RUN"); !run.empty()) {
    layer::redirector = new layer::Redirector(run == "always", checker != nullptr ? &checker->tracker : nullptr);
    return layer::dispatch_to_kernels;
  }
  if (!layer::setup.on_gpu) {
    layer::watch_host_accesses(checker->tracker, preload);
    // With no driver to ask, MPI takes a device pointer for the host's, and reads through it.
    if (preload.find_real("MPI_Init") == nullptr) emulation::cpu_device().arena.veil.use();
    return layer::dispatch_on_cpu;
  }
  auto& device = *new layer::gpu::GpuDevice;
  checker = new layer::Checker(device.tracker);
  device.watch([] { checker->collect(); });
  layer::watch_host_accesses(device.tracker, preload);
  std::atexit([] { checker->collect(); });
  return layer::dispatch;
}
