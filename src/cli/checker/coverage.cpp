// plumbline coverage
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "checker/vendors/catalogue.hpp"
#include "cli/commands.hpp"

namespace plumbline::cli {
namespace {

constexpr std::size_t line_width = 120;
constexpr std::size_t indent = 14;

void print_family(std::string_view family, const std::vector<std::string_view>& names) {
  std::string line = fmt::format("  {:<{}}", family, indent - 2);
  for (const std::string_view name : names) {
    if (line.size() + 1 + name.size() > line_width) fmt::print("{}\n", std::exchange(line, std::string(indent, ' ')));
    line += fmt::format(" {}", name);
  }
  fmt::print("{}\n", line);
}

void print_library(const contracts::Library& library) {
  std::map<std::string_view, std::vector<std::string_view>> families;
  for (const contracts::Routine& routine : vendors::all_routines()) {
    if (routine.library != &library) continue;
    auto& names = families[routine.family];
    const bool listed = std::ranges::count(names, routine.name) > 0;  // The legacy routines share their names.
    if (routine.step != contracts::Step::size_query && !listed) names.push_back(routine.name);
  }
  if (families.empty()) return;
  fmt::print("{}, checked:\n", library.name);
  for (const auto& [family, names] : families) print_family(family, names);
  fmt::print("{}, not checked: {}\n\n", library.name, library.not_checked);
}

int print_coverage() {
  for (const contracts::Library* library : vendors::all_libraries()) print_library(*library);
  fmt::print(
      "Names from cublas.h are checked in that API too. A call that is not checked runs as usual on a GPU and is\n"
      "counted by name in the summary; on the CPU device it ends the run.\n");
  return 0;
}

}  // namespace

Command coverage_command() {
  return {.name = "coverage",
          .summary = "List the routines that are checked, and those that are not",
          .action = print_coverage};
}

}  // namespace plumbline::cli
