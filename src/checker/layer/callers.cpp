#include "checker/layer/callers.hpp"

#include "checker/state/site.hpp"

namespace plumbline::layer {
namespace {

using model::Address;
using protocol::Vendor;

/// Finding an address's module takes microseconds. A prime number of places keeps apart the calls of a hot loop.
constexpr std::size_t places_remembered = 251;

struct Known {
  Address caller;
  const Vendor* vendor;
};

}  // namespace

const Vendor* vendor_at(Address caller) {
  static thread_local std::array<Known, places_remembered> known{};
  Known& place = known[caller % known.size()];
  if (place.caller != caller) {
    const protocol::Trace trace = state::trace_of({caller});
    place = {caller, trace.empty() ? nullptr : protocol::find_vendor(trace.front().module)};
  }
  return place.vendor;
}

}  // namespace plumbline::layer
