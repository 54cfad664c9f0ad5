// All that a run has found, ready to be written in any format.
#pragma once

#include <map>

#include "checker/report/symbols.hpp"

namespace plumbline::report {

/// A finding with its addresses resolved, and its repeats folded in.
struct Entry {
  protocol::Finding finding;
  Backtrace backtrace;
  std::vector<Location> related{};
  std::uint64_t time = 0;
  std::uint64_t count = 0;
  std::vector<int> ranks{};  ///< In MPI_COMM_WORLD.

  [[nodiscard]] const Location& location() const { return blamed_frame(backtrace); }
  /// The frames that a report lists.
  [[nodiscard]] Backtrace shown_frames() const {
    Backtrace frames = backtrace;
    std::erase_if(frames, [](const Location& frame) { return frame.standing == Standing::hidden; });
    return frames;
  }
  [[nodiscard]] std::string_view rule() const { return protocol::info(finding.rule).id; }
};

struct Report {
  std::string device;
  std::vector<Entry> findings{};  ///< In program order.
  std::uint64_t checked = 0;
  std::uint64_t verified = 0;  ///< Results that --verify has judged.
  std::map<std::string, std::uint64_t> unchecked{};
  std::uint64_t held = 0;  ///< Those of the unchecked calls that were still waiting behind a host function.
  std::size_t suppressed = 0;
  std::vector<std::string> limitations{};
  std::string stopped{};  ///< Why Plumbline ended the run, if it did.

  [[nodiscard]] std::size_t count(protocol::Severity severity) const;
  [[nodiscard]] bool saw_nothing() const { return checked == 0 && unchecked.empty() && stopped.empty(); }
};

/// In the manner of a compiler's diagnostic. Each ends with a newline.
std::string to_text(const Entry& entry, bool colour);
/// The "-->" line, and the source line if it can be read.
std::string source_excerpt(const Location& location, bool colour);
std::string summary(const Report& report, bool colour);

std::string to_json(const Report& report);
std::string to_sarif(const Report& report);

}  // namespace plumbline::report
