// Takes one call through the rules, the library and the rules again.
//
// Reading an operand's contents means waiting for its stream, and on the GPU rules::Schedule says when that is done.
// Other calls have their arguments checked as always, and are scanned by a kernel that nobody waits for. Where the
// stream is held up, the inputs are copied in its order, and the rules that need nothing else read them on arrival.
#pragma once

#include <list>

#include "checker/bridge/hooks.hpp"
#include "checker/contracts/kept_arguments.hpp"
#include "checker/explain/live/checks.hpp"
#include "checker/rules/schedule.hpp"

namespace plumbline::devices {

using bridge::Arguments;
using bridge::Frame;
using bridge::Inside;
using model::Address;
using model::Index;

class Target;

class Checker {
 public:
  /// Runs the call, or refuses to, and gives its status.
  using Run = std::function<int(const rules::Inspection&)>;

  Checker(state::Tracker& program, Target& target);

  /// Throws contracts::Unsupported, before anything has run, for a call that cannot be described.
  int check(Arguments arguments, const state::Stream& stream, state::Site site, const Run& run);
  /// Describes a call that is to be checked later, reading nothing but its scalars on the host.
  contracts::Call preview(Arguments arguments);
  /// Reports what the scans and copies that nobody waited for have shown so far.
  void collect();
  /// The same, after a wait for those in the calling thread's context. `afresh`: what follows is a new test.
  void settle(bool afresh);

  state::Tracker& tracker;

 private:
  using Key = rules::Schedule::Key;

  struct Unfinished {
    contracts::KeptArguments arguments;
    state::Stream stream;
    rules::Culprit culprit;
    Key key;
    bool explained;                       ///< What its scans see follows from a finding, or from a failed call.
    std::vector<state::Sighting> seen{};  ///< So far. The scans before and after a call may be collected apart.
  };

  struct Postponed {
    Unfinished call;
    std::shared_ptr<const state::Keepsake> inputs;
    std::function<void(rules::Inspection&)> judge;
  };

  Unfinished keep(const rules::Inspection& inspection, const rules::Culprit& culprit, Key key);
  void postpone(rules::Inspection& inspection, Key key);
  void sample(rules::Inspection& inspection, Key key);
  void judge_scans(const std::map<std::size_t, std::vector<state::Sighting>>& found);
  void collect_postponed();
  void judge_inputs(rules::Inspection& inspection, bool with_triangles);
  rules::Depth depth_of(const rules::Inspection& inspection, Key key, bool has_waited);
  void inspect_before(rules::Inspection& inspection);
  void inspect_after(rules::Inspection& inspection, Key key);
  int run_call(rules::Inspection& inspection, const Run& run);
  int run_and_scan(rules::Inspection& inspection, const Run& run, Key key, rules::Depth depth);

  Target& target_;
  std::vector<std::unique_ptr<rules::Check>> checks_;
  rules::Schedule schedule_;
  contracts::ArgumentKeeper keeper_;
  std::vector<Unfinished> unfinished_;
  std::list<Postponed> postponed_;
  std::size_t next_ticket_ = 0;
  std::size_t settled_tickets_ = 0;
};

}  // namespace plumbline::devices
