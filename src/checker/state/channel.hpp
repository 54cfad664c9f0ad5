// The layer's line to the launcher, and the options that the launcher passed.
#pragma once

#include <functional>

#include "checker/protocol/protocol.hpp"
#include "checker/state/site.hpp"

namespace plumbline::state {

/// A value that the launcher has set from its options, or "".
std::string setting(std::string_view name);

/// Joins the launcher's session. Call it before anything else here.
void open_channel(protocol::Shared& joined);

/// What makes two findings the same one.
struct FindingKey {
  protocol::Rule rule;
  std::string_view routine;
  Site site;
  bool in_doubt = false;  ///< A warning must not hide a later error of the same rule.

  auto operator<=>(const FindingKey&) const = default;
};

/// One occurrence of a finding that later events confirm or withdraw. It stands if neither happens before exit.
class Provisional {
 public:
  explicit Provisional(std::uint32_t counter) : counter_(counter) {}
  void confirm() const;
  void withdraw() const;

 private:
  std::uint32_t counter_;
};

using MakeFinding = std::function<protocol::Finding()>;

/// Counts one more occurrence if the finding has been sent before.
bool repeat_finding(const FindingKey& key);
/// `make` is called for the first occurrence only, so repeats cost no text and no memory.
void send_finding(const FindingKey& key, std::uint64_t time, const MakeFinding& make);
Provisional send_provisional(const FindingKey& key, std::uint64_t time, const MakeFinding& make);

/// The next occurrence of each finding is sent like a first one.
void forget_findings();

/// Prints `text` among the reports, under the source line of `site`.
void send_remark(std::string text, Site site);
/// Whether --at names the site, or one of its callers.
bool is_chosen_site(Site site);
void send_recording(std::string bytes, Site site, std::uint64_t time);
/// Adds a line to the summary about what this run cannot see. Repeats are dropped.
void send_limitation(const std::string& text);
/// Adds a line to the summary of a run without errors. The text may hold a mention_token() for each of `mentions`.
void send_aside(std::string text, std::span<const Site> mentions);
/// Says what the CPU device has answered at `site`, in case the program fails because of it.
void send_refusal(std::string text, Site site);
/// A crash. If it is `handled` by the program, and the program goes on to succeed, it is only a note.
void send_fault(protocol::Finding finding, bool handled);
/// Ends the process, and the run with it.
[[noreturn]] void stop(std::string reason);

void count_checked();
void count_verified();
/// A counter for calls to `routine` that are not checked.
std::atomic<std::uint64_t>& unchecked_counter(std::string_view routine);
/// A counter for calls to `routine` that count as checked, but still wait for their turn to be inspected.
std::atomic<std::uint64_t>& held_counter(std::string_view routine);
/// A counter for the calls to `routine` on which `plumbline run` gives that verdict.
std::atomic<std::uint64_t>& new_redirection_counter(std::string_view routine, model::Verdict verdict);

std::uint64_t now();

}  // namespace plumbline::state
