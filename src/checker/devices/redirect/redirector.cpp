#include "checker/devices/redirect/redirector.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstring>

#include "checker/devices/redirect/dense_offer.hpp"
#include "checker/gain/gain.hpp"

namespace plumbline::devices::redirect {
namespace {

using contracts::Call;
using contracts::Operand;
using contracts::Replaceable;
using model::Verdict;

/// A smaller expected gain is within the error of the estimate.
constexpr double least_gain = 1.2;

/// As a legacy call does when it succeeds. cublas.h declares this function, and cannot be included beside cublas_v2.h.
void clear_legacy_error() {
  static const auto take_error = reinterpret_cast<int (*)()>(bridge::vendor_function("cublasGetError"));
  take_error();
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

void count(const Route& route, Verdict verdict) {
  auto& counter = route.verdicts[static_cast<int>(verdict)];
  if (counter == nullptr) counter = &state::new_redirection_counter(route.name, verdict);
  counter.load()->fetch_add(1, std::memory_order_relaxed);
}

}  // namespace

const model::offer::Engine& engine() {
  static const auto& loaded = []() -> const model::offer::Engine& {
    Dl_info self{};
    dladdr(static_cast<const void*>(&bridge::find_real), &self);
    const std::string_view layer = self.dli_fname;
    const std::string path = fmt::format("{}/libplumbline_engine.so", layer.substr(0, layer.rfind('/')));
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (module == nullptr) state::stop(dlerror());
    return *static_cast<const model::offer::Engine*>(dlsym(module, "plumbline_engine"));
  }();
  return loaded;
}

/// Reads the scalars that the host can read now. Those on a GPU are read by kernels, in the stream's order.
class Redirector::Scalars : public contracts::Loader {
 public:
  explicit Scalars(Redirector& owner) : owner_(owner) {}

  bool read(void* to, Address from, Index bytes, contracts::Space space) override {
    const auto* source = reinterpret_cast<const void*>(from);
    const bool on_host = space == contracts::Space::host;
    all_valid = all_valid && from != 0 && (on_host || owner_.may_reach(model::bytes(source, bytes)));
    if (!all_valid || (!on_host && !owner_.host_reads_device())) return false;
    std::memcpy(to, source, bytes);
    return true;
  }

  bool all_valid = true;

 private:
  Redirector& owner_;
};

bool Redirector::replace(const Route& route, Frame& frame) {
  if (route.routine == nullptr || route.routine->replaceable == Replaceable::no) return false;
  const Inside inside;
  Verdict verdict = Verdict::other_form;
  try {
    verdict = route.routine->replaceable == Replaceable::sparse_product ? offer_sparse(route, frame)
                                                                        : offer_dense(route, frame);
  } catch (const contracts::Unsupported&) {
    verdict = Verdict::other_form;
  } catch (const std::exception& error) {
    state::stop(fmt::format("replacing {} failed: {}", route.name, error.what()));
  }
  count(route, verdict);
  if (verdict != Verdict::replaced) return false;
  frame.set_status(0);
  if (route.routine->legacy) clear_legacy_error();
  return true;
}

Verdict Redirector::offer_dense(const Route& route, Frame& frame) {
  const bool is_gels = route.routine->replaceable == Replaceable::least_squares;
  Arguments arguments = bridge::decode(*route.routine, frame);
  // The configurable gels fills a record of its iterations.
  if (is_gels && arguments.find("params") != nullptr) return Verdict::other_form;
  if (!always_ && gain::expected_times(arguments).value_or(gain::Times{1, 1}).gain() < least_gain)
    return Verdict::no_faster;
  if (!route.routine->legacy && arguments.value("handle") == 0) return Verdict::bad_arguments;

  const auto queue = queue_of(route.hooks->expand(arguments));
  const bool may_need_gemm = is_gels || route.routine->replaceable == Replaceable::matrix_solve;
  if (!queue || (may_need_gemm && !has_gemm())) return Verdict::no_resources;
  if (is_gels && queue->capturing) return Verdict::other_form;
  if (is_gels) target_.add_workspace_sizes(arguments, true);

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
  const auto offer = dense_offer(call);
  const auto* work = std::get_if<model::offer::Work>(&offer);
  return work != nullptr ? engine().run(*work, *queue) : std::get<Verdict>(offer);
}

Verdict Redirector::offer_sparse(const Route& route, const Frame& frame) {
  bridge::SparseCall call{};
  if (const auto obstacle = route.hooks->read_sparse_call(frame, call)) return *obstacle;
  model::offer::SparseProduct& p = call.product;
  for (const model::Footprint* cells : {&p.offsets, &p.indices, &p.values, &p.x, &p.y})
    if (!may_reach(*cells)) return Verdict::bad_arguments;
  const auto queue = queue_of(call.stream);
  if (!queue) return Verdict::no_resources;
  p.always = always_;
  p.capturing = queue->capturing;
  if (!call.device_scalars || host_reads_device())
    for (model::offer::Scalar* scalar : {&p.alpha, &p.beta})
      scalar->value = model::load(call.element, reinterpret_cast<const void*>(scalar->address));
  return engine().run({call.element, p}, *queue);
}

}  // namespace plumbline::devices::redirect
