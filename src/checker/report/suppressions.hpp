// Suppression files, version 1: a line for each suppression, "RULE [ROUTINE [PLACE]]", with * and ? as wildcards.
#pragma once

#include "checker/report/report.hpp"

namespace plumbline::report {

struct Suppression {
  std::string rule;
  std::string routine = "*";
  std::string place = "*";  ///< Matches any frame's function, module, file or "file:line". It may hold spaces.

  [[nodiscard]] bool matches(const Entry& entry) const;
};

/// Throws std::runtime_error, with `name` and the line.
std::vector<Suppression> parse_suppressions(std::string_view text, std::string_view name);
std::vector<Suppression> read_suppressions(const std::string& path);

/// A line that suppresses this finding.
std::string suppression_for(const Entry& entry);

}  // namespace plumbline::report
