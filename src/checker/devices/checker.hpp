// Takes one call through the rules, the library and the rules again.
//
// Reading an operand's contents means waiting for its stream. On the GPU that is done for a thorough inspection only:
// when a call is new, when something was copied to its operands, and at ever longer intervals. Other calls have their
// arguments checked as always, and are scanned by a kernel that nobody waits for. Where the stream is held up,
// the inputs are copied in its order, and the rules that need nothing else read them when they have arrived.
#pragma once

#include <list>
#include <unordered_map>

#include "checker/bridge/hooks.hpp"
#include "checker/explain/live/checks.hpp"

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
  /// What is known of the calls from one site with one set of arguments.
  struct History {
    std::uint64_t calls = 0;
    std::uint64_t uploads = 0;
    bool suspect = false;
    bool overdue = false;  ///< The last thorough inspection could not be made.
  };

  struct Unfinished {
    Arguments arguments;
    state::Stream stream;
    rules::Culprit culprit;
    std::uint64_t signature;
  };

  struct Postponed {
    Unfinished call;
    std::shared_ptr<const state::Keepsake> inputs;
    bool with_triangles;
  };

  void postpone(rules::Inspection& inspection, std::uint64_t signature);
  void collect_scans();
  void collect_postponed();
  bool is_due(const Arguments& arguments, std::uint64_t signature);
  void inspect_before(rules::Inspection& inspection);
  int run_call(rules::Inspection& inspection, const Run& run);
  int run_and_scan(rules::Inspection& inspection, const Run& run, std::uint64_t signature, bool held);

  Target& target_;
  std::vector<std::unique_ptr<rules::Check>> checks_;
  std::unordered_map<std::uint64_t, History> histories_;
  std::vector<Unfinished> unfinished_;
  std::list<Postponed> postponed_;
  std::size_t next_ticket_ = 0;
  std::size_t settled_tickets_ = 0;
};

}  // namespace plumbline::devices
