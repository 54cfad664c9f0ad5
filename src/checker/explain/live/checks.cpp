#include "checker/explain/live/checks.hpp"

#include <set>

#include "checker/explain/expect/recording.hpp"
#include "checker/explain/notation.hpp"
#include "checker/explain/show.hpp"
#include "checker/explain/verify/kept_matrices.hpp"
#include "checker/explain/verify/verification.hpp"
#include "checker/rules/wording.hpp"

namespace plumbline::explain {
namespace {

using contracts::Step;
using rules::Diagnosis;
using rules::Inspection;

class ProgramReader : public Reader {
 public:
  explicit ProgramReader(const Inspection& inspection) : inspection_(inspection) {}

  [[nodiscard]] std::optional<Cells> read(const Footprint& cells, Space space) const override {
    const ByteRange range = cells.range();
    if (!inspection_.thorough || (range.empty() && !cells.empty())) return std::nullopt;
    const state::Place place = inspection_.program.locate(range.begin, space != Space::device);
    if (space != Space::device && place.pageable && state::is_readable(range.end - 1)) return Cells{cells};
    const auto snapshot = inspection_.snapshot(cells, Element::byte);
    return snapshot ? std::optional(Cells{snapshot->cells, snapshot->copy}) : std::nullopt;
  }

  [[nodiscard]] ByteRange allocation(Address address) const override {
    const auto found = inspection_.program.locate(address).allocation;
    return found && !found->freed ? found->bytes : ByteRange{};
  }

 private:
  const Inspection& inspection_;
};

/// Whether the call computes something, at the place that --at names.
bool is_chosen(const Call& call, const std::function<state::Site()>& site) {
  static const bool everywhere = state::setting("AT").empty();
  static auto& answers = *new std::map<state::Site, bool>;
  const bool only_fills = call.operation == Operation::transfer || call.operation == Operation::random;
  if (call.routine().step != Step::compute || only_fills) return false;
  if (everywhere) return true;
  const auto [answer, is_new] = answers.try_emplace(site());
  if (is_new) answer->second = state::is_chosen_site(answer->first);
  return answer->second;
}

/// Looks at a chosen call before and after it runs, and keeps a State in between. Other threads' calls may intervene.
template <class State> class Watcher : public rules::Check {
 public:
  [[nodiscard]] bool needs_contents(const Call& call) const override {
    return concerns(call) && is_chosen(call, state::current_stack);
  }

  void before(Inspection& inspection) override {
    states_.erase(&inspection);
    const Call& call = inspection.call;
    if (!concerns(call) || !is_chosen(call, [&] { return inspection.culprit_with_stack().site; })) return;
    if (inspection.stream.capturing) return captured(inspection);
    states_.emplace(&inspection, start(inspection, ProgramReader(inspection)));
  }

  void after(Inspection& inspection) override {
    if (auto held = states_.extract(&inspection)) finish(inspection, ProgramReader(inspection), held.mapped());
  }

 private:
  [[nodiscard]] virtual bool concerns(const Call& /*call*/) const { return true; }
  virtual State start(Inspection& inspection, const Reader& reader) = 0;
  virtual void finish(Inspection& inspection, const Reader& reader, State& state) = 0;
  /// Instead of the other two, for a call that goes into a graph. The CPU device checks it at each launch.
  virtual void captured(Inspection& inspection) = 0;

  std::map<const Inspection*, State> states_;
};

bool has_run(const Inspection& inspection) { return !inspection.refused && inspection.status == 0; }

class Show : public Watcher<std::string> {
  std::string start(Inspection& inspection, const Reader& reader) override {
    return show_heading(inspection.call) + show_inputs(inspection.call, reader);
  }

  void finish(Inspection& inspection, const Reader& reader, std::string& text) override {
    text += has_run(inspection) ? show_results(inspection.call, reader) : "  The call is faulty, and has no result.\n";
    state::send_remark(std::move(text), inspection.culprit_with_stack().site);
  }

  void captured(Inspection& inspection) override {
    state::send_remark(show_heading(inspection.call) + "  It is captured in a graph, so it has no values yet.\n",
                       inspection.culprit_with_stack().site);
  }
};

/// Sends each call that could be the last with such an output. The launcher keeps the last, which survives a crash.
class Expect : public Watcher<Recording> {
 public:
  Expect(Index count, Libraries& libraries) : count_(count), libraries_(libraries) {}

  void before(Inspection& inspection) override {
    if (const Operand* output = undetermined_output(inspection.call, count_))
      state::send_limitation(fmt::format(
          "--expect passes over {} of {}, which has many right forms; --verify judges it. The call means: {}",
          output->name, inspection.call.routine().name, equation(inspection.call)));
    Watcher::before(inspection);
  }

 private:
  [[nodiscard]] bool concerns(const Call& call) const override { return !outputs_of_size(call, count_).empty(); }

  Recording start(Inspection& inspection, const Reader& reader) override {
    return Recording::before(inspection.call, libraries_.settings(inspection.call), reader);
  }

  void finish(Inspection& inspection, const Reader& reader, Recording& recording) override {
    if (has_run(inspection)) recording.add_results(inspection.call, count_, reader);
    state::send_recording(recording.encode(), inspection.culprit_with_stack().site, inspection.culprit().time);
  }

  void captured(Inspection& inspection) override {
    if (inspection.program.device.is_gpu()) state::send_limitation("--expect does not see calls in CUDA graphs");
  }

  Index count_;
  Libraries& libraries_;
};

/// An element of a result that still holds the pattern of a new allocation.
std::optional<std::string> unwritten_result(Inspection& inspection) {
  const Call& call = inspection.call;
  // A problem that fails may leave its results alone, and a batch need not say so.
  if (rules::has_failed(inspection) || (call.batches > 1 && call.failure != contracts::Failure::none))
    return std::nullopt;
  for (const state::Sighting& sighting : inspection.sightings()) {
    if (!sighting.is_output) return std::nullopt;
    const Operand& operand = call.operands[sighting.operand];
    if (sighting.is_poison() && is_result(operand))
      return rules::cell_name(operand, rules::position_of(operand, sighting.address));
  }
  return std::nullopt;
}

class Verify : public Watcher<std::unique_ptr<Verification>> {
 public:
  explicit Verify(Libraries& libraries) : libraries_(libraries) {}

  [[nodiscard]] bool needs_contents(const Call& call) const override {
    return has_only_hidden_results(call) || Watcher::needs_contents(call);
  }

  void before(Inspection& inspection) override {
    const ProgramReader reader(inspection);
    // A graph may factor other values at each launch.
    factored_.note(inspection.call, inspection.stream.capturing ? nullptr : &reader);
    Watcher::before(inspection);
  }

  void after(Inspection& inspection) override {
    const Call& call = inspection.call;
    if (call.routine().step == Step::update) updated_plans_.insert(call.arguments.value(call.plan));
    if (call.routine().step == Step::analysis) updated_plans_.erase(call.arguments.value(call.plan));
    Watcher::after(inspection);
  }

 private:
  [[nodiscard]] bool concerns(const Call& call) const override {
    return call.violations.empty() && !has_only_hidden_results(call);
  }

  std::unique_ptr<Verification> start(Inspection& inspection, const Reader& reader) override {
    if (!inspection.thorough) return nullptr;
    auto verification =
        std::make_unique<Verification>(inspection.call, libraries_.settings(inspection.call), reader, libraries_.gpu());
    verification->factored = &factored_;
    return verification;
  }

  void finish(Inspection& inspection, const Reader& reader, std::unique_ptr<Verification>& verification) override {
    if (!has_run(inspection) || inspection.faulty || inspection.spoiled) return;
    const Verdict verdict = verification && inspection.thorough
                                ? reviewed(verification->finish(reader), inspection)
                                : Verdict{Verdict::Kind::undecided, "its stream could not be waited for"};
    if (verdict.kind == Verdict::Kind::undecided) {
      pass_over(inspection, verdict.text);
      return;
    }
    state::count_verified();
    if (verdict.kind == Verdict::Kind::wrong) report(inspection, *verification, verdict.text);
  }

  /// With what only the program's history can tell.
  Verdict reviewed(Verdict verdict, Inspection& inspection) const {
    const Call& call = inspection.call;
    if (verdict.kind == Verdict::Kind::wrong && updated_plans_.contains(call.arguments.value(call.plan)))
      return {Verdict::Kind::undecided, "its values came through updateMatrix"};
    const auto cell = verdict.kind == Verdict::Kind::undecided ? unwritten_result(inspection) : std::nullopt;
    return cell ? Verdict{Verdict::Kind::wrong, *cell + " was not written."} : std::move(verdict);
  }

  void captured(Inspection& inspection) override {
    if (inspection.program.device.is_gpu()) pass_over(inspection, "it was captured in a graph");
  }

  static void pass_over(const Inspection& inspection, std::string_view reason) {
    state::send_limitation(
        fmt::format("--verify could not judge a call to {}, because {}", inspection.call.routine().name, reason));
  }

  void report(Inspection& inspection, const Verification& verification, const std::string& evidence) {
    inspection.report(protocol::Rule::wrong_result, [&](Diagnosis& d) {
      const std::string library = libraries_.version(inspection.call);
      d.headline = fmt::format("in {} did not compute what the call asks for", library);
      d.say("The call means, in {}: {}.", verification.arithmetic.name, equation(inspection.call));
      d.say("{}{}", surprises(inspection.call), evidence);
      d.fix = fmt::format(
          "make sure that nothing else writes to the operands while the call runs; if nothing does, "
          "the fault is in {}: try another version or routine, and report it",
          library);
    });
  }

  Libraries& libraries_;
  /// Analyses that may hold other values than their matrix does.
  std::set<Index> updated_plans_;
  KeptMatrices factored_;
};

}  // namespace

std::vector<std::unique_ptr<rules::Check>> requested_checks(Libraries& libraries) {
  std::vector<std::unique_ptr<rules::Check>> checks;
  if (!state::setting("SHOW").empty()) checks.push_back(std::make_unique<Show>());
  if (const std::string count = state::setting("EXPECT"); !count.empty())
    checks.push_back(std::make_unique<Expect>(std::stoll(count), libraries));
  if (!state::setting("VERIFY").empty()) checks.push_back(std::make_unique<Verify>(libraries));
  return checks;
}

}  // namespace plumbline::explain
