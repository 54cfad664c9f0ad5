// Puts the layer together, in the first call that a process makes to CUDA.
#include "checker/devices/cpu/target.hpp"
#include "checker/devices/gpu/target.hpp"
#include "checker/devices/redirect/redirector.hpp"
#include "checker/layer/dispatch.hpp"
#include "checker/layer/host_access.hpp"
#include "checker/layer/pools.hpp"
#include "checker/state/python_stack.hpp"
#include "checker/vendors/catalogue.hpp"

namespace plumbline::vendors {
#define DECLARE_HOOKS(folder)       \
  namespace folder {                \
  extern const bridge::Hooks hooks; \
  }
PLUMBLINE_EACH_VENDOR(DECLARE_HOOKS)
}  // namespace plumbline::vendors

namespace plumbline::layer {
namespace {

void settle(bool afresh) {
  const bridge::Inside inside;
  target->checker()->settle(afresh);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) Services plumbline_start_layer(const Preload& preload) {
#define LIST_HOOKS(folder) &vendors::folder::hooks,
  static constexpr std::array hooks{PLUMBLINE_EACH_VENDOR(LIST_HOOKS)};
  bridge::all_hooks = hooks;
  bridge::find_real = preload.find_real;
  state::open_channel(*preload.session);

  const bool on_gpu = state::setting("DEVICE") == "gpu";
  if (const std::string run = state::setting("RUN"); !run.empty()) {
    target = &(on_gpu ? devices::redirect::start_on_gpu : devices::redirect::start_on_cpu)(run == "always");
    return {dispatch};
  }
  if (const std::string obstacle = state::attach_to_python(); !obstacle.empty()) state::send_limitation(obstacle);
  target = on_gpu ? &devices::gpu::start() : &devices::cpu::start();
  watch_host_accesses(target->checker()->tracker, preload);
  return {dispatch, watch_pools(target->checker()->tracker), settle};
}

}  // namespace plumbline::layer
