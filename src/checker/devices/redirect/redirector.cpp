#include "checker/devices/redirect/redirector.hpp"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <cstring>

#include "checker/devices/cpu/cpu_device.hpp"
#include "checker/devices/gpu/driver.hpp"
#include "checker/devices/redirect/dense_offer.hpp"
#include "checker/devices/redirect/sparse_product.hpp"
#include "checker/layer/descriptors.hpp"
#include "checker/state/channel.hpp"

namespace plumbline::layer {
namespace {

using contracts::Call;
using contracts::Library;
using contracts::Operand;
using gpu::driver_function;
using model::Verdict;
using redirect::Operation;

/// A smaller expected gain is within the error of the estimate.
constexpr double least_gain = 1.2;

const model::offer::Engine& engine() {
  static const auto& loaded = []() -> const model::offer::Engine& {
    Dl_info self{};
    dladdr(&setup, &self);
    const std::string_view layer = self.dli_fname;
    const std::string path = fmt::format("{}/libplumbline_engine.so", layer.substr(0, layer.rfind('/')));
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (module == nullptr) state::stop(dlerror());
    return *static_cast<const model::offer::Engine*>(dlsym(module, "plumbline_engine"));
  }();
  return loaded;
}

/// The library loads the cuBLAS that it was built for, and two versions must not meet in one set of stubs.
bool has_same_cublas() {
  static const bool same = [] {
    int major = 0;
    return setup.find_real("cublasGetProperty") != nullptr &&
           VENDOR(cublasGetProperty)(MAJOR_VERSION, &major) == CUBLAS_STATUS_SUCCESS && major == CUBLAS_VER_MAJOR;
  }();
  return same;
}

/// As a legacy call does when it succeeds. cublas.h declares this function, and cannot be included beside cublas_v2.h.
void clear_legacy_error() {
  static const auto take_error = reinterpret_cast<int (*)()>(vendor_function("cublasGetError"));
  take_error();
}

bool is_in_current_context(CUstream stream) {
  CUcontext current = nullptr;
  CUcontext owner = nullptr;
  return DRIVER(cuCtxGetCurrent)(&current) == CUDA_SUCCESS && DRIVER(cuStreamGetCtx)(stream, &owner) == CUDA_SUCCESS &&
         owner == current;
}

/// What the library would not notice in a gels call, since it uses neither the workspace nor the program's dX.
bool is_sound_gels(const Call& call) {
  const Operand& workspace = *call.find(contracts::Role::workspace);
  if (workspace.limit <= 0 || call.arguments.value(workspace.stride) < workspace.limit) return false;
  const auto is_apart = [&](const Operand& a) {
    return a.pointer != 0 && std::ranges::none_of(call.operands, [&](const Operand& b) {
             return &a < &b && model::overlap(a.cells, b.cells);
           });
  };
  return std::ranges::all_of(call.operands, is_apart);
}

}  // namespace

Candidate* Candidate::make(const contracts::Routine* routine) {
  return routine != nullptr && redirect::operation_of(*routine) != Operation::none ? new Candidate(*routine) : nullptr;
}

void Candidate::count(Verdict verdict) {
  auto& counter = counters_[static_cast<int>(verdict)];
  if (counter == nullptr) counter = &state::new_redirection_counter(routine.name, verdict);
  counter.load()->fetch_add(1, std::memory_order_relaxed);
}

/// Reads the scalars that the host can read now. Those on a GPU are read by kernels, in the stream's order.
class Redirector::Scalars : public contracts::Loader {
 public:
  explicit Scalars(Redirector& owner) : owner_(owner) {}

  bool read(void* to, Address from, Index bytes, contracts::Space space) override {
    const auto* source = reinterpret_cast<const void*>(from);
    const bool on_host = space == contracts::Space::host;
    all_valid = all_valid && from != 0 && (on_host || owner_.may_reach(model::bytes(source, bytes)));
    if (!all_valid || (!on_host && setup.on_gpu)) return false;
    std::memcpy(to, source, bytes);
    return true;
  }

  bool all_valid = true;

 private:
  Redirector& owner_;
};

bool Redirector::replace(Candidate& candidate, Frame& frame) {
  Verdict verdict = Verdict::other_form;
  try {
    verdict = candidate.operation == Operation::sparse_product ? offer_sparse(frame) : offer_dense(candidate, frame);
  } catch (const contracts::Unsupported&) {
    verdict = Verdict::other_form;
  } catch (const std::exception& error) {
    state::stop(fmt::format("replacing {} failed: {}", candidate.routine.name, error.what()));
  }
  candidate.count(verdict);
  if (verdict != Verdict::replaced) return false;
  frame.integer_result = 0;
  if (candidate.routine.legacy) clear_legacy_error();
  return true;
}

Verdict Redirector::offer_dense(const Candidate& candidate, const Frame& frame) {
  const bool is_gels = candidate.operation == Operation::least_squares;
  Arguments arguments = decode(candidate.routine, frame);
  // The configurable gels fills a record of its iterations.
  if (is_gels && arguments.find("params") != nullptr) return Verdict::other_form;
  if (!always_ && redirect::expected_times(candidate.operation, arguments).gain() < least_gain)
    return Verdict::no_faster;
  if (!candidate.routine.legacy && arguments.value("handle") == 0) return Verdict::bad_arguments;

  const auto queue = queue_of(expand(arguments));
  const bool may_need_gemm = is_gels || candidate.routine.family == "trsm";
  if (!queue || (may_need_gemm && setup.on_gpu && !has_same_cublas())) return Verdict::no_resources;
  if (is_gels && queue->capturing) return Verdict::other_form;
  if (is_gels && setup.on_gpu) add_workspace_sizes(arguments, true);

  Scalars scalars(*this);
  const Call call = contracts::describe(std::move(arguments), &scalars);
  const auto is_reached = [&](const Operand& operand) {
    return !operand.used() || operand.space == contracts::Space::host || may_reach(operand.cells);
  };
  if (!call.violations.empty() || !scalars.all_valid || !std::ranges::all_of(call.operands, is_reached))
    return Verdict::bad_arguments;
  if (std::ranges::any_of(call.operands, [](const Operand& operand) {
        return operand.role == contracts::Role::data && (operand.cells.rows == 0 || operand.cells.columns == 0);
      }))
    return Verdict::no_faster;
  if (is_gels && !is_sound_gels(call)) return Verdict::bad_arguments;
  const auto offer = dense_offer(candidate.operation, call);
  const auto* work = std::get_if<model::offer::Work>(&offer);
  return work != nullptr ? engine().run(*work, *queue) : std::get<Verdict>(offer);
}

Verdict Redirector::offer_sparse(const Frame& frame) {
  SparseCall call{};
  if (const auto obstacle = read_sparse_call(frame, call)) return *obstacle;
  model::offer::SparseProduct& p = call.product;
  for (const model::Footprint* cells : {&p.offsets, &p.indices, &p.values, &p.x, &p.y})
    if (!may_reach(*cells)) return Verdict::bad_arguments;
  const auto queue = queue_of(call.stream);
  if (!queue) return Verdict::no_resources;
  p.always = always_;
  p.capturing = queue->capturing;
  if (!call.device_scalars || !setup.on_gpu)
    for (model::offer::Scalar* scalar : {&p.alpha, &p.beta})
      scalar->value = model::load(call.element, reinterpret_cast<const void*>(scalar->address));
  return engine().run({call.element, p}, *queue);
}

void Redirector::prepare_after(std::string_view name) {
  // Creating a handle is slow anyway, so the delay matters least here.
  const bool is_blas = name == "cublasInit" || name == "cublasCreate";
  if (!setup.on_gpu || (!is_blas && (name != "cusolverDnCreate" || !has_same_cublas()))) return;
  const Library library = is_blas ? Library::cublas : Library::cusolver;
  const auto gpu = current_gpu();
  std::unique_lock lock(mutex_);
  if (!gpu || !prepared_.emplace(*gpu, library).second) return;
  lock.unlock();
  engine().prepare(*gpu, is_blas ? model::offer::Kernels::band_product : model::offer::Kernels::least_squares);
}

std::optional<int> Redirector::current_gpu() {
  CUdevice gpu = 0;
  unsigned long long context = 0;  // Unlike its address, a context's id is not used again after a reset.
  if (DRIVER(cuCtxGetDevice)(&gpu) != CUDA_SUCCESS || DRIVER(cuCtxGetId)(nullptr, &context) != CUDA_SUCCESS)
    return std::nullopt;
  const std::scoped_lock lock(mutex_);
  return contexts_.try_emplace(gpu, context).first->second == context ? std::optional(gpu) : std::nullopt;
}

std::optional<model::offer::Queue> Redirector::queue_of(Address stream) {
  if (emulated_ != nullptr) {
    // The CPU device's graphs and queues hold only its own calls.
    const state::Stream queue = emulated_->device.stream(stream);
    if (queue.capturing || !emulation::cpu_device().scheduler.ahead_of(queue).empty())
      throw contracts::Unsupported("a call that runs later");
    return model::offer::Queue{};
  }
  auto* handle = reinterpret_cast<CUstream>(stream);
  const auto gpu = current_gpu();
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  if (!gpu || DRIVER(cuStreamIsCapturing)(handle, &capture) != CUDA_SUCCESS ||
      capture == CU_STREAM_CAPTURE_STATUS_INVALIDATED)
    return std::nullopt;
  // Some questions about a stream end its capture.
  const bool capturing = capture == CU_STREAM_CAPTURE_STATUS_ACTIVE;
  return capturing || is_in_current_context(handle) ? std::optional(model::offer::Queue{*gpu, stream, capturing})
                                                    : std::nullopt;
}

bool Redirector::may_reach(const model::Footprint& cells) {
  if (emulated_ == nullptr) return true;
  const std::scoped_lock lock(emulated_->mutex);
  const auto allocation = emulated_->locate(cells.range().begin, false).allocation;
  return allocation && !allocation->freed && allocation->bytes.contains(cells.range());
}

}  // namespace plumbline::layer
