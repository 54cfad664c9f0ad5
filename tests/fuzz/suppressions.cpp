// Any text either is refused with a message that names the file, or gives patterns that can be matched.
#include "checker/report/suppressions.hpp"

#include <stdexcept>

#include "fuzz/target.hpp"

namespace plumbline {

void fuzz::run(std::string_view text) try {
  report::Entry entry;
  entry.finding.routine = "cublasDgemm";
  entry.backtrace.push_back(
      {.module = "/usr/bin/app", .function = "fit(int, char**)", .file = "/src/fit.cpp", .line = 41});
  for (const report::Suppression& suppression : report::parse_suppressions(text, "input")) {
    require(!suppression.rule.empty() && !suppression.routine.empty() && !suppression.place.empty());
    (void)suppression.matches(entry);
  }
} catch (const std::runtime_error& error) {
  require(std::string_view(error.what()).starts_with("input:"));
}

}  // namespace plumbline
