// To unwind takes microseconds, which is as long as a launch, and loops do it again and again from one place. So each
// stack is remembered with the words that hold its return addresses. If the innermost frame is where it was, and each
// of those words is unchanged, each frame is the same function's and has the same size, and so the stack is the same.
#include "checker/state/native_stack.hpp"

#include <unwind.h>

#include <map>
#include <mutex>
#include <set>

#include "checker/machine/stack.hpp"

namespace plumbline::state {
namespace {

using model::Address;

/// Enough to get from the driver, through a framework, to the user's code. Each frame takes time to unwind.
constexpr std::size_t most_frames = 48;
/// Those of one depth are searched one by one. To forget them all only costs their unwinding again.
constexpr std::size_t most_stacks_known = 4096;

struct Walk {
  Address innermost;
  std::vector<Address> stack{};
  std::vector<const Address*> words{};  ///< Where each return address lies.
};

struct KnownStack {
  const std::vector<Address>* stack;
  std::vector<const Address*> words;

  [[gnu::no_sanitize("address", "thread")]] [[nodiscard]] bool is_current() const {
    for (std::size_t i = 0; i < words.size(); ++i)
      if (*words[i] != (*stack)[i]) return false;
    return true;
  }
};

_Unwind_Reason_Code add_frame(_Unwind_Context* frame, void* data) {
  Walk& walk = *static_cast<Walk*>(data);
  const Address address = _Unwind_GetIP(frame);
  if (address != 0 && (address == walk.innermost || !walk.stack.empty())) {
    walk.stack.push_back(address);
    walk.words.push_back(machine::return_slot(_Unwind_GetCFA(frame)));
  }
  return walk.stack.size() < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

const std::vector<Address>* native_stack(const void* innermost) {
  static std::mutex mutex;
  static auto& stacks = *new std::set<std::vector<Address>>;
  static auto& by_depth = *new std::multimap<const void*, KnownStack>;
  const void* depth = __builtin_frame_address(0);
  std::unique_lock lock(mutex);
  for (auto known = by_depth.lower_bound(depth); known != by_depth.end() && known->first == depth; ++known)
    if (known->second.is_current()) return known->second.stack;

  lock.unlock();  // The unwinder may take the dynamic linker's lock.
  Walk walk{reinterpret_cast<Address>(innermost)};
  _Unwind_Backtrace(add_frame, &walk);
  lock.lock();
  const KnownStack found{&*stacks.insert(std::move(walk.stack)).first, std::move(walk.words)};
  if (by_depth.size() == most_stacks_known) by_depth.clear();
  // The frame that a signal has interrupted keeps its address elsewhere, and may be on another stack.
  if (!found.words.empty() && std::ranges::is_sorted(found.words) && found.is_current()) by_depth.emplace(depth, found);
  return found.stack;
}

}  // namespace plumbline::state
