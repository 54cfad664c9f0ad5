// Turns the layer's messages into a report, printing each finding as it comes.
#pragma once

#include "checker/report/claims.hpp"
#include "checker/report/session.hpp"
#include "checker/report/suppressions.hpp"

namespace plumbline::report {

struct CollectorOptions {
  std::function<void(const std::string&)> print;
  bool colour = false;
  bool quiet = false;   ///< No notes.
  bool strict = false;  ///< A warning counts as an error.
  bool exit_on_first_error = false;
  bool generate_suppressions = false;
  std::vector<Suppression> suppressions{};
};

class Collector {
 public:
  Collector(std::string device, CollectorOptions options) : report_{std::move(device)}, options_(std::move(options)) {}

  Answer receive(const Message& message);
  /// The reply to a test runner's claim.
  std::string answer(const Message& claim, const Counters& counters) { return claims_.answer(claim, counters); }
  Report finish(const Counters& counters, const Outcome& outcome);
  [[nodiscard]] bool fails(const Entry& entry) const;

 private:
  struct Folded {
    Entry entry;
    std::vector<std::pair<std::uint32_t, int>> sources{};  ///< Counters, and their ranks.
    bool suppressed = false;
    bool shown = false;
    bool awaits_claim = false;  ///< It is left to a test runner to show, until the run ends.
  };

  Entry resolve(const Message& message);
  /// The message's text, with the places that it mentions.
  std::string note_of(const Message& message);
  Answer conclude(const Message& message);
  Folded& fold(const Message& message);
  Folded& fold_counted(const Message& message);
  [[nodiscard]] std::string text_of(const Entry& entry, bool colour) const;
  Answer show(Folded& folded);
  void print(const std::string& text) const;

  Report report_;
  CollectorOptions options_;
  Symbols symbols_;
  Claims claims_;
  std::map<std::string, Folded> folded_;
  std::map<std::uint32_t, Folded*> by_counter_;
  std::vector<Message> handled_faults_;
  std::vector<std::string> asides_;
};

}  // namespace plumbline::report
