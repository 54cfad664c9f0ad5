// A rule's implementation. Each has its own file, and its lines in protocol/rules.def.
#pragma once

#include "checker/rules/inspection.hpp"

namespace plumbline::rules {

/// The hooks run with the tracker's mutex held.
class Check : public state::Listener {
 public:
  /// Before the call runs. Not called once an earlier check has refused it.
  virtual void before(Inspection& /*inspection*/) {}
  /// May run the call in the library's place, and give its status. The one hook that runs without the mutex.
  virtual std::optional<int> replace(Inspection& /*inspection*/) { return std::nullopt; }
  /// After the call has returned, even if it was refused. If the inspection is thorough, its work has finished too.
  /// Not called under graph capture.
  virtual void after(Inspection& /*inspection*/) {}
  /// Whether this call must be inspected thoroughly, although on the GPU it repeats one that was.
  [[nodiscard]] virtual bool needs_contents(const Call& /*call*/) const { return false; }
  /// Whether `before` and `after` are also to run for a late inspection, which has nothing but sightings.
  [[nodiscard]] virtual bool reads_sightings() const { return false; }
};

/// A check that is one function and keeps nothing between calls.
std::unique_ptr<Check> stateless(void (*before)(Inspection&), void (*after)(Inspection&) = nullptr);

/// In the order in which they run: causes before their effects.
std::vector<std::unique_ptr<Check>> all_checks(state::Tracker& program);
/// Runs the rules that need nothing but a call's inputs, on the copy that was kept of those. Triangles are to be left
/// out if their rule did not ask for contents at the time: it then knew which call had written them.
void check_kept_contents(Inspection& inspection, bool with_triangles);

/// Whether the checker hears of every access to one part of the operand, but for kernels'.
bool is_watched(const Inspection& inspection, const Operand& operand, Index part = 0);

/// Whether type-mismatch reads some of the operand's values in a thorough inspection.
bool is_sampled_for_type(const Inspection& inspection, const Operand& operand);

/// Those values, and the judge of a later inspection of the call that has a copy of them. It goes by the allocations as
/// they were, since they may be gone by then.
struct Sampling {
  std::vector<ByteRange> ranges;
  std::function<void(Inspection&)> judge;
};
Sampling sampling_for_types(const Inspection& inspection);

/// Whether a call that has run says, in its info or a like argument, that it has no result to give.
bool has_failed(const Inspection& inspection);
/// The order of B's leading minor that is not positive definite, if that is what an eigensolver's `info` says.
std::optional<Index> indefinite_minor(const Call& call, Index info);

/// A null or destroyed handle or descriptor. It cannot be asked for its settings, so the call is never described.
const contracts::Argument* unusable_handle(const contracts::Arguments& arguments, const state::Tracker& program);
void report_handle(Inspection& inspection, const contracts::Argument& handle);
/// Nor can a destroyed stream be asked.
bool is_destroyed(Address stream, const state::Tracker& program);
void report_stream(Inspection& inspection, Address stream);
/// Says where the allocation that `name` points into was freed, and gives the fix.
void explain_release(const state::Allocation& allocation, std::string_view name, Diagnosis& d);

#define BEFORE(function) void function(Inspection& inspection);
#define AFTER BEFORE
#define KEEPING(make) std::unique_ptr<Check> make(state::Tracker& program);
#include "checker/protocol/rules.def"

}  // namespace plumbline::rules
