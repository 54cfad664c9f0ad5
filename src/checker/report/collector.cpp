#include "checker/report/collector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace plumbline::report {
namespace {

using protocol::Severity;

/// A place in a helper says little, so it comes with the call that led there from the blamed function or file.
std::string mention(const Backtrace& backtrace, const Location& blamed) {
  const Location& inner = blamed_frame(backtrace);
  auto outer = std::ranges::find_if(backtrace, [&](const Location& frame) {
    // Many of a script's functions have the same name, such as forward.
    return frame.function == blamed.function && (!frame.is_script() || frame.file == blamed.file);
  });
  if (outer == backtrace.end()) outer = std::ranges::find(backtrace, blamed.file, &Location::file);
  const bool adds_something = outer != backtrace.end() && &*outer > &inner && outer->line > 0;
  return adds_something ? fmt::format("{} via {}", inner.brief(), outer->brief()) : inner.brief();
}

void replace_all(std::string& text, const std::string& token, const std::string& replacement) {
  for (std::size_t at = 0; (at = text.find(token, at)) != std::string::npos; at += replacement.size())
    text.replace(at, token.size(), replacement);
}

bool is_same_place(const Message& a, const Message& b) {
  const auto same = [](const protocol::CodeAddress& x, const protocol::CodeAddress& y) {
    return x.offset == y.offset && x.script == y.script;
  };
  return std::ranges::equal(a.finding.trace, b.finding.trace, same);
}

void add_once(std::vector<std::string>& notes, std::string text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

}  // namespace

Answer Collector::receive(const Message& message) {
  switch (message.kind) {
    case Message::Kind::finding:
      return show(fold_counted(message));
    case Message::Kind::provisional:
      fold_counted(message);
      break;
    case Message::Kind::confirmation:
      if (const auto known = by_counter_.find(message.counter); known != by_counter_.end()) return show(*known->second);
      break;
    case Message::Kind::conclusion:
      return conclude(message);
    case Message::Kind::handled_fault:
      // A program may probe at one place any number of times.
      if (std::ranges::none_of(handled_faults_, [&](const Message& known) { return is_same_place(known, message); }))
        handled_faults_.push_back(message);
      break;
    case Message::Kind::aside:
      add_once(asides_, note_of(message));
      break;
    case Message::Kind::site:
    case Message::Kind::recording:
    case Message::Kind::refusal:
    case Message::Kind::driver_request:
    case Message::Kind::claim:
      break;
    case Message::Kind::remark:
      print(source_excerpt(blamed_frame(symbols_.resolve(message.finding.trace)), options_.colour) + message.text);
      break;
    case Message::Kind::limitation:
      add_once(report_.limitations, message.text);
      break;
    case Message::Kind::stop:
      if (!report_.stopped.empty()) break;
      report_.stopped = message.text;
      print(fmt::format("plumbline: error: {}\n{}", message.text,
                        message.finding.trace.empty()
                            ? ""
                            : source_excerpt(blamed_frame(symbols_.resolve(message.finding.trace)), options_.colour)));
  }
  return Answer::go_on;
}

Entry Collector::resolve(const Message& message) {
  Entry entry{message.finding, symbols_.resolve(message.finding.trace), {}, message.time};
  for (const protocol::Trace& trace : message.finding.mentions) {
    const Backtrace backtrace = symbols_.resolve(trace);
    for (std::string* text : {&entry.finding.evidence, &entry.finding.fix})
      replace_all(*text, protocol::mention_token(entry.related.size()), mention(backtrace, entry.location()));
    entry.related.push_back(blamed_frame(backtrace));
  }
  if (message.rank >= 0) entry.ranks.push_back(message.rank);
  return entry;
}

std::string Collector::note_of(const Message& message) {
  std::string text = message.text;
  for (std::size_t index = 0; const protocol::Trace& trace : message.finding.mentions)
    replace_all(text, protocol::mention_token(index++), blamed_frame(symbols_.resolve(trace)).brief());
  return text;
}

Answer Collector::conclude(const Message& message) {
  Folded& folded = fold(message);
  ++folded.entry.count;
  if (message.rank >= 0) folded.entry.ranks.push_back(message.rank);
  return show(folded);
}

Collector::Folded& Collector::fold(const Message& message) {
  const Entry entry = resolve(message);
  const bool suppressed = std::ranges::any_of(
      options_.suppressions, [&](const Suppression& suppression) { return suppression.matches(entry); });
  const Location& at = entry.location();
  const std::string key = fmt::format("{} {} {} {} {} {}", entry.rule(), protocol::to_string(entry.finding.severity),
                                      entry.finding.routine, suppressed, at.file, at.brief());
  Folded& folded = folded_.try_emplace(key, Folded{entry, {}, suppressed}).first->second;
  folded.awaits_claim = !suppressed && entry.finding.severity != Severity::note && claims_.has_runners() &&
                        claims_.offer(message, text_of(entry, false), folded.shown);
  return folded;
}

Collector::Folded& Collector::fold_counted(const Message& message) {
  Folded& folded = fold(message);
  if (by_counter_.emplace(message.counter, &folded).second) folded.sources.emplace_back(message.counter, message.rank);
  return folded;
}

bool Collector::fails(const Entry& entry) const {
  return entry.finding.severity == Severity::error || (options_.strict && entry.finding.severity == Severity::warning);
}

std::string Collector::text_of(const Entry& entry, bool colour) const {
  return to_text(entry, colour) +
         (options_.generate_suppressions ? fmt::format("  to suppress it:\n{}\n", suppression_for(entry)) : "");
}

Answer Collector::show(Folded& folded) {
  const Entry& entry = folded.entry;
  if (folded.suppressed) return Answer::go_on;
  if (!folded.awaits_claim && !std::exchange(folded.shown, true) &&
      (!options_.quiet || entry.finding.severity != Severity::note))
    print(text_of(entry, options_.colour));
  return options_.exit_on_first_error && fails(entry) ? Answer::exit : Answer::go_on;
}

void Collector::print(const std::string& text) const { options_.print(text + "\n"); }

Report Collector::finish(const Counters& counters, const Outcome& outcome) {
  // What is still provisional stands if the program reached its end.
  const bool exited = outcome.signal == 0 && !outcome.cut_short;
  for (const Message& fault : handled_faults_) {
    if (outcome.failed()) {
      conclude(fault);
    } else {
      add_once(report_.limitations, fmt::format("{} at {}; the program's own signal handler took the fault",
                                                fault.finding.headline, resolve(fault).location().brief()));
    }
  }
  for (const Counter& counter : counters.in_use()) {
    if (counter.kind == Counter::Kind::checked) report_.checked += counter.count;
    if (counter.kind == Counter::Kind::verified) report_.verified += counter.count;
    if (counter.kind == Counter::Kind::unchecked) report_.unchecked[counter.name.data()] += counter.count;
    if (const std::uint64_t held = counter.count; counter.kind == Counter::Kind::held && held > 0) {
      report_.unchecked[counter.name.data()] += held;
      report_.held += held;
    }
  }
  report_.checked -= std::min(report_.checked, report_.held);  // Each part of a grouped call is held.
  std::vector<Folded*> in_order;
  in_order.reserve(folded_.size());
  for (auto& [key, folded] : folded_) in_order.push_back(&folded);
  std::ranges::stable_sort(
      in_order, {}, [](const Folded* folded) { return std::pair{folded->entry.time, folded->entry.finding.rule}; });
  for (Folded* folded : in_order) {
    std::set<int> ranks;
    if (folded->sources.empty()) ranks.insert(folded->entry.ranks.begin(), folded->entry.ranks.end());
    for (const auto& [slot, rank] : folded->sources) {
      const std::uint64_t count = counters.slots[slot].count + (exited ? counters.slots[slot].open.load() : 0);
      folded->entry.count += count;
      if (count > 0 && rank >= 0) ranks.insert(rank);
    }
    if (folded->entry.count == 0) continue;
    folded->awaits_claim = false;
    show(*folded);
    folded->entry.ranks.assign(ranks.begin(), ranks.end());
    if (folded->suppressed) {
      ++report_.suppressed;
    } else {
      report_.findings.push_back(folded->entry);
    }
  }
  if (report_.count(Severity::error) == 0) std::ranges::move(asides_, std::back_inserter(report_.limitations));
  return report_;
}

}  // namespace plumbline::report
