#include "checker/layer/callers.hpp"

#include <fmt/core.h>

#include "checker/layer/vendor.hpp"
#include "checker/protocol/vendors.hpp"
#include "checker/state/channel.hpp"

namespace plumbline::layer {
namespace {

using report::Vendor;

/// Finding an address's module takes microseconds. A prime number of places keeps apart the calls of a hot loop.
constexpr std::size_t places_remembered = 251;

struct Known {
  Address caller;
  const Vendor* vendor;
};

const Vendor* vendor_at(Address caller) {
  static thread_local std::array<Known, places_remembered> known{};
  Known& place = known[caller % known.size()];
  if (place.caller != caller) {
    const model::Trace trace = state::trace_of({caller});
    place = {caller, trace.empty() ? nullptr : report::find_vendor(trace.front().module)};
  }
  return place.vendor;
}

}  // namespace

bool is_vendors_own(const Frame& frame) {
  const Vendor* vendor = vendor_at(frame.stack[-1]);
  if (vendor != nullptr && !setup.on_gpu && vendor->on_cpu == Vendor::OnCpu::cannot_run)
    state::stop(fmt::format("the CPU device cannot run {}; run the program on a GPU", vendor->name));
  return vendor != nullptr;
}

}  // namespace plumbline::layer
