#include "checker/layer/dispatch.hpp"

#include "checker/layer/callers.hpp"
#include "checker/layer/host_access.hpp"
#include "checker/layer/host_calls.hpp"
#include "checker/vendors/catalogue.hpp"

namespace plumbline::layer {
namespace {

using bridge::Arguments;
using bridge::Inside;
using devices::Route;
using machine::Frame;
using model::Address;

Route* make_route(std::string_view symbol) {
  auto* route = new Route{contracts::name_in_source(symbol), vendors::find_routine(symbol)};
  if (route->routine != nullptr) {
    route->hooks = &bridge::hooks_of(route->routine->library);
  } else if (const contracts::Helper* helper = vendors::find_helper(symbol)) {
    route->helper = helper;
    route->hooks = &bridge::hooks_of(helper->library);
  }
  route->observer = bridge::find_observer(symbol);
  // The runtime has each function that uses a default stream twice, with one of these suffixes and without.
  route->per_thread = symbol.ends_with("_ptsz") || symbol.ends_with("_ptds");
  route->stand_in = bridge::find_stand_in(route->per_thread ? symbol.substr(0, symbol.rfind('_')) : symbol);
  target->plan(*route);
  return route;
}

const Route& route_of(machine::Entry& entry) {
  const std::atomic_ref<void*> slot(entry.route);
  if (slot.load() == nullptr) slot.store(make_route(entry.name));
  return *static_cast<Route*>(slot.load());
}

void run_and_observe(const Route& route, Frame& frame) {
  target->run(route, frame, {});
  if (route.observer != nullptr && frame.status() == 0) route.observer(frame);
}

void run_helper(const Route& route, Frame& frame, state::Tracker& tracker) {
  const contracts::Helper& helper = *route.helper;
  // Before the fact, because another thread may be given the address at once.
  if (const Address object = frame.word(0); helper.destroys && object != 0) {
    const std::scoped_lock lock(tracker.mutex);
    if (route.hooks->forget != nullptr) route.hooks->forget(object);
    tracker.ended(object, {route.name, state::call_site(frame.caller()), 0});
  }
  if (helper.given_value != 0) check_given_value(tracker, route.name, frame.word(helper.given_value));
  run_and_observe(route, frame);
  const int status = frame.status();
  if (status != 0 && route.hooks->explain_failure != nullptr) route.hooks->explain_failure(route.name, frame);
  if (!helper.creates && !helper.waits) return;
  if (status == 0 && helper.creates == state::Resource::handle) tracker.device.prepare();

  const std::scoped_lock lock(tracker.mutex);
  if (helper.waits) tracker.order.synchronize_all();
  const auto* result = reinterpret_cast<const Address*>(frame.word(helper.result));
  if (!helper.creates || result == nullptr) return;
  if (status == 0) {
    tracker.created(*result, *helper.creates);
  } else if (!state::is_readable(*result)) {
    // A failure leaves the variable as it was, so one that can be read may hold a descriptor that is still good.
    tracker.ended(*result, {route.name, state::call_site(frame.caller()), status});
  }
}

/// A function of a newer toolkit may create a descriptor, where one was destroyed before. That one must not be blamed.
void allow_for_creation(const Frame& frame, state::Tracker& tracker) {
  const Address variable = frame.word(0);
  if (frame.status() != 0 || variable % sizeof(Address) != 0 || !state::is_readable(variable)) return;
  const Address object = *reinterpret_cast<const Address*>(variable);
  if (const state::Ending* ending = tracker.ending(object); ending != nullptr && !ending->of_stream)
    tracker.created(object, state::Resource::descriptor);
}

void run_unchecked(const Route& route, Frame& frame, state::Tracker& tracker, std::string_view obstacle = {}) {
  ++state::unchecked_counter(route.name);
  target->run(route, frame, obstacle);
  const std::scoped_lock lock(tracker.mutex);
  tracker.launched(std::nullopt);
  if (route.routine == nullptr) allow_for_creation(frame, tracker);
}

/// Adds what the call's handle and descriptors hold, and gives its stream; or reports the one that cannot be used.
std::optional<state::Stream> expand_if_usable(const Route& route, Arguments& arguments, Address caller,
                                              state::Tracker& tracker) {
  const auto refuse = [&](const auto& report, const auto& culprit) {
    if (arguments.routine->step != contracts::Step::compute) return std::nullopt;
    const contracts::Call call{arguments};
    rules::Inspection inspection(call, tracker, {}, {arguments.routine, {caller}, state::now()});
    report(inspection, culprit);
    // The call cannot be described, so any array that has no values yet may have been meant to get them here.
    for (const contracts::Argument& argument : arguments.list)
      if (const auto* array =
              argument.kind == contracts::Kind::pointer ? tracker.memory.find(argument.address()) : nullptr;
          array != nullptr && !array->written)
        tracker.taint.add(array->bytes);
    state::count_checked();
    return std::nullopt;
  };
  std::unique_lock lock(tracker.mutex);
  if (const auto* handle = rules::unusable_handle(arguments, tracker)) return refuse(rules::report_handle, *handle);
  lock.unlock();
  const Address stream = route.hooks->expand(arguments);
  lock.lock();
  const bool is_queued = arguments.routine->step != contracts::Step::size_query;
  if (is_queued && rules::is_destroyed(stream, tracker)) return refuse(rules::report_stream, stream);
  lock.unlock();
  return tracker.device.stream(stream);
}

void run_routine(const Route& route, Frame& frame, state::Tracker& tracker) {
  Arguments arguments = bridge::decode(*route.routine, frame);
  if (route.hooks->runs_on_host != nullptr && route.hooks->runs_on_host(arguments)) {
    run_on_host(route, frame, std::move(arguments), tracker);
    return;
  }
  const auto stream = expand_if_usable(route, arguments, frame.caller(), tracker);
  if (!stream) {
    target->run_unusable(route, frame);
  } else if (route.routine->split == nullptr) {
    target->run_checked(route, frame, {&arguments, 1}, *stream);
  } else {
    std::vector<Arguments> parts = route.routine->split(arguments);
    target->run_checked(route, frame, parts, *stream);
  }
}

void follow(const Route& route, Frame& frame) {
  const Inside inside;
  devices::Checker* checker = target->checker();
  if (checker == nullptr) {
    run_and_observe(route, frame);
  } else if (route.helper != nullptr) {
    run_helper(route, frame, checker->tracker);
  } else if (route.routine == nullptr) {
    run_unchecked(route, frame, checker->tracker);
  } else {
    try {
      run_routine(route, frame, checker->tracker);
    } catch (const contracts::Unsupported& reason) {
      run_unchecked(route, frame, checker->tracker, reason.what());
    } catch (const std::exception& error) {
      state::stop(fmt::format("checking {} failed: {}", route.name, error.what()));
    }
  }
}

}  // namespace

void* dispatch(Frame& frame) {
  if (Inside::now()) return frame.entry->real;
  if (const protocol::Vendor* caller = frame.entry->of_runtime ? nullptr : vendor_at(frame.caller())) {
    target->admit(*caller);
    return frame.entry->real;
  }
  const Route& route = route_of(*frame.entry);
  target->enter();
  if (!target->take(route, frame)) follow(route, frame);
  target->leave(route, frame);
  return nullptr;
}

}  // namespace plumbline::layer
