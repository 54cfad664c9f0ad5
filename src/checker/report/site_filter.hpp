// --at FILE:LINE
#pragma once

#include <set>

#include "checker/report/symbols.hpp"

namespace plumbline::report {

class SiteFilter {
 public:
  /// Throws std::invalid_argument unless `place` is FILE:LINE.
  explicit SiteFilter(const std::string& place);

  /// Whether the call was made at that line, directly or through other functions.
  bool admits(const Backtrace& backtrace);
  /// Why no call was admitted, or nothing if one was.
  [[nodiscard]] std::string complaint() const;

 private:
  [[nodiscard]] bool is_in_file(const Location& location) const;

  std::string place_;
  std::string file_;
  int line_ = 0;
  bool admitted_ = false;
  bool saw_lines_ = false;
  std::set<int> lines_in_file_;
};

}  // namespace plumbline::report
