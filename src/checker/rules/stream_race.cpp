// stream-race: two pieces of work in different streams share a cell, one writes it, and nothing orders them. One of the
// two is a checked call, and that is the one blamed: the later if both are. It is a warning where the program may
// have ordered them by means that are not seen, where it is an upload that merely looks finished, where it is a
// workspace that may go unused, and where the other is a kernel. A kernel whose accesses were seen is blamed itself for
// a race with a copy or with another such kernel.
#include "checker/rules/check.hpp"
#include "checker/rules/wording.hpp"
#include "checker/state/channel.hpp"

namespace plumbline::rules {
namespace {

/// Older accesses are forgotten, which can only hide a race.
constexpr std::size_t accesses_per_stream = 512;
constexpr Index parts_per_operand = 64;

struct Access {
  Footprint cells;
  ByteRange range;
  bool writes;
  state::Moment moment;
  std::string_view name;  ///< The operand, the kernel, or what the traffic is.
  Culprit by;             ///< With a routine only for a call, and for a kernel that is known to touch all of `cells`.
  std::uint64_t holds;    ///< Order::open_holds, when it was queued.
  bool staged = false;
  std::optional<state::KernelAccess> of_kernel{};  ///< If set, it stands in for `cells` against a call.
  bool offered = false;

  [[nodiscard]] bool is_call() const { return by.routine != nullptr && !of_kernel; }
};

/// Why a race is not certain.
enum class Doubt : std::uint8_t { none, staged, signalled, held, offered, kernel };

struct Race {
  const Access* earlier;
  Doubt doubt;
};

std::string stream_name(const state::Stream& stream) {
  if (stream.key == 0) return "the default stream";
  if (stream.handle == state::per_thread_stream) return "a thread's default stream";
  return fmt::format("{}stream {:#x}", stream.blocking ? "" : "non-blocking ", stream.handle);
}

std::string_view traffic_name(state::Traffic::Kind kind) {
  constexpr std::array<std::string_view, 4> names{"a copy", "a memset", "cudaMallocAsync", "cudaFreeAsync"};
  return names[static_cast<std::size_t>(kind)];
}

std::string actor_of(const Access& access) {
  if (access.of_kernel) return fmt::format("the kernel {}", access.name);
  return std::string(access.by.routine != nullptr ? std::string_view(access.by.routine->name) : access.name);
}

void explain_inference(const Access& kernel, const Access& call, Diagnosis& d) {
  const int parameter = kernel.of_kernel ? kernel.of_kernel->parameter : 0;
  if (parameter == 0) return;
  d.say("The kernel's argument {} points into {}. What it does there is inferred from its parameters.", parameter,
        call.name);
  if (!call.writes) d.fix += fmt::format("; or if {} only reads there, make that a pointer to const", kernel.name);
}

class StreamRace : public Check {
 public:
  explicit StreamRace(state::Tracker& program) : order_(program.order), device_(program.device) {}

  void before(Inspection& inspection) override {
    if (!applies(inspection)) return;
    for_each_access(inspection, [&](const Access& access) {
      if (const auto race = find_race(access))
        inspection.report(
            Rule::stream_race, [&](Diagnosis& d) { explain(access, *race->earlier, true, race->doubt, d); },
            race->doubt != Doubt::none);
    });
  }

  void after(Inspection& inspection) override {
    // A call that raced is left out, so that what follows it is not reported again.
    if (applies(inspection) && !inspection.faulty && inspection.status == 0)
      for_each_access(inspection, [&](const Access& access) { remember(access); });
  }

  void on_traffic(const state::Traffic& traffic) override {
    if (traffic.kind == state::Traffic::Kind::allocation)
      for (auto& lane : lanes_)
        std::erase_if(lane, [&](const Access& old) { return old.range.intersects(traffic.to.range()); });
    if (!traffic.stream) return;
    const Culprit by{nullptr, state::current_stack(), 0};
    const std::uint64_t holds = order_.open_holds(traffic.moment.lane);
    for (const bool writes : {true, false}) {
      const Footprint& cells = writes ? traffic.to : traffic.from;
      if (cells.empty() || (traffic.staged && !writes)) continue;
      const Access access{cells, cells.range(), writes,        traffic.moment, traffic_name(traffic.kind),
                          by,    holds,         traffic.staged};
      blame_earlier_call(access);
      // To copy out what another stream is yet to fill is how the host polls a flag in device memory.
      if (!writes) for_each_conflict(access, [&](const Access& old) { order_.signal(old.moment.lane); });
      remember(access);
    }
  }

  void on_kernel(const state::KernelLaunch& kernel, state::Moment moment) override {
    for (const state::KernelAccess& touched : kernel.accesses) {
      Access access{{}, touched.bytes, touched.writes, moment, kernel.name, {nullptr, kernel.site, 0},
                    0,  false,         touched};
      if (touched.parameter == 0 && touched.coverage == state::Coverage::exact) {
        access.cells = state::rows_of(touched.bytes.begin, touched.bytes.size());
        access.by = {&routine_for(kernel.name), kernel.site, state::now()};
      }
      blame_earlier_call(access);
      remember(access);
    }
  }

 private:
  void blame_earlier_call(const Access& access) {
    const auto race = find_race(access);
    if (!race) return;
    const bool blames_later = access.of_kernel && !race->earlier->is_call();
    const Access& blamed = blames_later ? access : *race->earlier;
    Inspection::report_earlier(
        blamed.by, Rule::stream_race,
        [&](Diagnosis& d) { explain(blamed, blames_later ? *race->earlier : access, blames_later, race->doubt, d); },
        race->doubt != Doubt::none);
    lanes_[race->earlier->moment.lane].clear();
  }

  /// Of a routine, a finding takes only the name.
  const contracts::Routine& routine_for(std::string_view kernel) {
    contracts::Routine& routine = kernels_[kernel];
    if (routine.name.empty()) routine.name = kernel;
    return routine;
  }

  [[nodiscard]] bool applies(const Inspection& inspection) const {
    return device_.is_tracked() && !inspection.stream.capturing;
  }

  template <class Visit> void for_each_access(const Inspection& inspection, Visit visit) const {
    const std::uint64_t holds = order_.open_holds(inspection.moment.lane);
    const bool is_copy = inspection.call.operation == contracts::Operation::transfer;
    for (const Operand& operand : inspection.call.operands)
      for (Index part = 0; part < std::min(operand.parts(), parts_per_operand); ++part) {
        // Pageable memory is staged before the call returns.
        const bool may_be_pageable = is_copy || operand.space == contracts::Space::any;
        if (operand.selective || operand.space == contracts::Space::host ||
            (may_be_pageable && !inspection.place(operand, part).allocation))
          continue;
        const Footprint cells = operand.part(part);
        Access access{cells, cells.range(), operand.writes(), inspection.moment, operand.name, inspection.culprit(),
                      holds};
        access.offered = operand.offered;
        visit(access);
      }
  }

  template <class Visit> void for_each_conflict(const Access& access, Visit visit) const {
    for (const auto& lane : lanes_)
      for (auto old = lane.rbegin(); old != lane.rend() && !order_.precedes(old->moment, access.moment.lane); ++old)
        if ((old->writes || access.writes) && old->range.intersects(access.range) && collide(*old, access)) visit(*old);
  }

  /// Kernels in several streams often store the same results, so only against a call do two writes count.
  /// Other pairs do not count once a kernel could have ordered them.
  [[nodiscard]] bool collide(const Access& earlier, const Access& later) const {
    if (earlier.of_kernel && later.is_call()) return earlier.of_kernel->meets(later.cells);
    if (later.of_kernel && earlier.is_call()) return later.of_kernel->meets(earlier.cells);
    if (earlier.of_kernel || later.of_kernel)
      return earlier.writes != later.writes && !earlier.staged && !earlier.cells.empty() && !later.cells.empty() &&
             model::overlap(earlier.cells, later.cells);
    return !order_.is_shielded(earlier.moment) && model::overlap(earlier.cells, later.cells);
  }

  [[nodiscard]] Doubt doubt_about(const Access& earlier, const Access& later) const {
    if (earlier.of_kernel || later.of_kernel) return Doubt::kernel;
    if (earlier.offered || later.offered) return Doubt::offered;
    if (earlier.staged) return Doubt::staged;
    if (order_.is_signalled(earlier.moment)) return Doubt::signalled;
    return earlier.holds != later.holds ? Doubt::held : Doubt::none;
  }

  /// The most certain one.
  [[nodiscard]] std::optional<Race> find_race(const Access& access) const {
    std::optional<Race> found;
    for_each_conflict(access, [&](const Access& old) {
      const Race race{&old, doubt_about(old, access)};
      const bool has_call = old.by.routine != nullptr || access.by.routine != nullptr;
      if (has_call && (!found || race.doubt < found->doubt)) found = race;
    });
    return found;
  }

  void remember(const Access& access) {
    if (lanes_.size() <= access.moment.lane) lanes_.resize(access.moment.lane + 1);
    auto& lane = lanes_[access.moment.lane];
    while (!lane.empty() && (lane.size() >= accesses_per_stream || order_.is_over(lane.front().moment)))
      lane.pop_front();
    lane.push_back(access);
  }

  void explain(const Access& blamed, const Access& other, bool other_is_earlier, Doubt doubt, Diagnosis& d) const {
    const std::string own_stream = stream_name(order_.stream_of(blamed.moment.lane));
    const std::string other_stream = stream_name(order_.stream_of(other.moment.lane));
    const std::string actor = actor_of(other);
    d.headline = fmt::format("{} {} while {} may be {} it in another stream", blamed.writes ? "writes" : "reads",
                             blamed.of_kernel ? "memory" : blamed.name, actor, other.writes ? "writing" : "reading");
    d.say("This call is in {}.", own_stream);
    d.say("{} it, at {}, comes {} in {}.", other_is_earlier ? "Before" : "After", d.mention(other.by.site), actor,
          other_stream);
    d.say("No event, synchronisation or default-stream rule orders the two.");
    d.fix = fmt::format(
        "record an event in {} after the first of the two, and cudaStreamWaitEvent on it in {} before "
        "the second; or use one stream for both",
        other_is_earlier ? other_stream : own_stream, other_is_earlier ? own_stream : other_stream);
    switch (doubt) {
      case Doubt::none:
        break;
      case Doubt::staged:
        d.say("A copy from pageable memory returns once the data is staged, which may be before it has arrived.");
        d.fix = fmt::format(
            "call cudaStreamSynchronize on {} after the copy, or copy with cudaMemcpyAsync in the stream of this call",
            other_stream);
        break;
      case Doubt::signalled:
        d.say(
            "The first of the two, or work after it, writes memory that the host could poll. If it does, all is well.");
        break;
      case Doubt::held:
        d.say("A kernel, a host function or a wait is ahead of one of them. If that waits for the other, all is well.");
        break;
      case Doubt::offered:
        d.say("Only the algorithm knows how much of the workspace it uses. If it uses none, all is well.");
        d.fix = "give each stream a workspace of its own; or " + d.fix;
        break;
      case Doubt::kernel:
        explain_inference(other, blamed, d);
    }
  }

  state::Order& order_;
  const state::Device& device_;
  std::vector<std::deque<Access>> lanes_;
  std::map<std::string_view, contracts::Routine> kernels_;
};

}  // namespace

std::unique_ptr<Check> stream_race_check(state::Tracker& program) { return std::make_unique<StreamRace>(program); }

}  // namespace plumbline::rules
