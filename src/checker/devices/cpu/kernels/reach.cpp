#include "checker/devices/cpu/kernels/reach.hpp"

#include <link.h>

#include <cstring>

#include "checker/devices/cpu/kernels/block.hpp"
#include "checker/devices/cpu/kernels/findings.hpp"
#include "checker/devices/cpu/replacements.hpp"

namespace plumbline::devices::cpu::kernels {
namespace {

/// An instruction that leaves a __device__ variable for other data this near has overrun it.
constexpr Address near_a_variable = 256;

/// An instruction that sets marks asks again each time that it has gone this far beyond all earlier accesses.
constexpr Address marking_step = 4096;

kernel::Window window_on(ByteRange bytes) {
  return {static_cast<std::intptr_t>(bytes.begin), static_cast<std::intptr_t>(bytes.end)};
}

ByteRange bytes_in(const kernel::Access& access) { return {access.address, access.address + access.bytes}; }

bool holds(ByteRange bytes, const kernel::Access& access) {
  return access.address >= bytes.begin && access.address < bytes.end && access.bytes <= bytes.end - access.address;
}

/// A segment of the program or of a library, or this thread's variables in one.
struct Segment {
  ByteRange bytes;
  bool is_writable;
};

std::optional<Segment> segment_at(Address address) {
  std::pair<Address, std::optional<Segment>> search{address, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* data) {
        auto& [wanted, found] = *static_cast<decltype(search)*>(data);
        for (const auto& part : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          const Address start = part.p_type == PT_TLS ? reinterpret_cast<Address>(module->dlpi_tls_data)
                                                      : module->dlpi_addr + part.p_vaddr;
          if ((part.p_type == PT_LOAD || part.p_type == PT_TLS) && start != 0 && wanted - start < part.p_memsz)
            found = {{start, start + part.p_memsz}, (part.p_flags & PF_W) != 0};
        }
        return found ? 1 : 0;
      },
      &search);
  return search.second;
}

}  // namespace

void Reach::check(const kernel::Access& access) {
  const std::size_t slot = kernel::window_of(access.site);
  Region*& region = last_regions_[slot];
  if (region == nullptr || !holds(region->bytes, access)) region = &find(access, region);

  SharedMemory& shared = *worker_.shared;
  const Region::Side side = region->is_allocation ? note_touch(*region, access) : Region::Side{};
  if (shared.seeks_races() && worker_.is_in_kernel() && (access.synchronizes || region->shared != nullptr)) {
    access.synchronizes ? shared.note_signal(worker_.variables.state->rank)
                        : shared.note_access(*region->shared, access);
  } else if (side.marks != nullptr) {
    const Address to_marks = reinterpret_cast<Address>(side.marks) - region->bytes.begin;
    windows_.marked[slot] = {window_on(side.hull), access.site, static_cast<std::intptr_t>(to_marks)};
  } else {
    windows_.plain[slot] = window_on(region->bytes);
  }
}

const Reach::Region::Side& Reach::note_touch(Region& region, const kernel::Access& access) {
  Footprints& footprints = worker_.run->footprints;
  Region::Side& side = region.sides[access.writes ? 1 : 0];
  auto& [hull, marks] = side;
  if (hull.empty()) {
    const Worker::Unwatched unwatched(worker_);
    marks = footprints.marks_for(region.bytes, access.writes);
  }
  if (access.synchronizes && !footprints.may_signal) footprints.may_signal = true;
  hull = hull_of(hull, bytes_in(access));
  if (marks == nullptr) return side;
  std::memset(marks + (access.address - region.bytes.begin), 1, access.bytes);
  hull = {std::max(region.bytes.begin, hull.begin / marking_step * marking_step),
          std::min(region.bytes.end, (hull.end + marking_step - 1) / marking_step * marking_step)};
  return side;
}

Reach::Region& Reach::find(const kernel::Access& access, const Region* last) {
  const auto next = regions_.upper_bound(access.address);
  if (next != regions_.begin() && holds(std::prev(next)->second.bytes, access)) return std::prev(next)->second;
  const Worker::Unwatched unwatched(worker_);
  const Region region = look_up(access, last);
  if (!region.may_hold_others) return regions_.insert_or_assign(region.bytes.begin, region).first->second;
  const auto known = std::ranges::find(outer_regions_, region.bytes, &Region::bytes);
  return known != outer_regions_.end() ? *known : outer_regions_.emplace_back(region);
}

Reach::Region Reach::look_up(const kernel::Access& access, const Region* last) {
  if (holds(worker_.block->stacks(), access)) return {worker_.block->stacks()};
  if (SharedVariable* variable = worker_.shared->nearest(access.address)) {
    const ByteRange bytes = worker_.shared->bytes_of(*variable);
    if (!holds(bytes, access)) fault_in_shared_memory(worker_, access, *variable);
    return {.bytes = bytes, .shared = variable};
  }
  if (const auto variable = registry().variable_at(access.address); variable && holds(variable->bytes, access))
    return {variable->bytes, variable->name != nullptr, variable->name};
  std::optional<state::Allocation> allocation;
  {
    const LockedTracker tracker;
    if (const state::Allocation* known = tracker->memory.outermost(access.address)) allocation = *known;
  }
  if (allocation && !allocation->freed && holds(allocation->bytes, access)) return {allocation->bytes, true};
  // Registered memory may go on in another piece.
  if (allocation && allocation->kind == state::MemoryKind::registered)
    return {.bytes = bytes_in(access), .may_hold_others = true};
  if (allocation || cpu_device().arena.owns(access.address))
    fault_in_device_memory(worker_, access, last != nullptr && last->is_allocation ? last->bytes.begin : 0);
  return look_up_on_host(access, last);
}

/// A kernel may use the program's static data: its constants, and the static variables of device functions, are there.
Reach::Region Reach::look_up_on_host(const kernel::Access& access, const Region* last) {
  if (!worker_.is_in_kernel()) return {.bytes = cpu_device().arena.gap_around(access.address), .may_hold_others = true};
  const auto segment = segment_at(access.address);
  if (!segment) fault_in_host_memory(worker_, access);
  if (segment->is_writable) {
    const std::vector<Address> arguments = worker_.run->launch.words();
    if (std::ranges::count(arguments, access.address) > 0) fault_in_host_memory(worker_, access);
    // A variable template has no record, and may lie in another variable's gap.
    if (!registry().has_variable_templates && last != nullptr && last->variable != nullptr &&
        access.address - last->bytes.end < near_a_variable)
      fault_in_device_memory(worker_, access, last->bytes.begin);
  }
  return {.bytes = segment->bytes, .may_hold_others = true};
}

void Reach::finish() {
  for (const auto& [start, region] : regions_)
    for (const bool writes : {false, true})
      if (const ByteRange hull = region.sides[writes ? 1 : 0].hull; !hull.empty())
        worker_.run->footprints.add(region.bytes, writes, hull);
  regions_.clear();
  outer_regions_.clear();
  last_regions_ = {};
}

}  // namespace plumbline::devices::cpu::kernels
