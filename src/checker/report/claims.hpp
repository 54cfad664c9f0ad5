// Findings that a test runner claims, so as to fail the test that caused them. A test has those of the calls that the
// runner's process and its descendants make while it runs.
#pragma once

#include <map>

#include "checker/report/inbox.hpp"

namespace plumbline::report {

class Claims {
 public:
  [[nodiscard]] bool has_runners() const { return !runners_.empty(); }
  /// False if no test that is running caused the finding. `shown` is set once the runner has been given `text`.
  bool offer(const Message& finding, std::string text, bool& shown);
  /// The text of the findings that have happened since the sender's last claim.
  std::string answer(const Message& claim, const Counters& counters);

 private:
  struct Offer {
    std::optional<std::uint32_t> counter;  ///< Without one, it happened once.
    std::string text;
    bool* shown;
    std::uint64_t claimed = 0;  ///< Occurrences.
  };

  struct Runner {
    std::optional<std::uint64_t> test_began;
    std::vector<Offer> offers;
  };

  std::map<pid_t, Runner> runners_;
};

}  // namespace plumbline::report
