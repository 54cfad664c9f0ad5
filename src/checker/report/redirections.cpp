#include "checker/report/redirections.hpp"

#include <fmt/core.h>

#include <map>

namespace plumbline::report {
namespace {

constexpr std::array<std::string_view, model::verdict_count> reasons{
    "",
    "no faster at that size",
    "a form that only the vendor has",
    "invalid or overlapping arguments",
    "rank-deficient or not finite",
    "structure not yet surveyed",
    "uneven rows or scattered columns",
    "out of memory, or another CUDA context or version",
};

/// Calls by routine.
using Tally = std::map<std::string, std::uint64_t>;

std::string listed(const Tally& tally) {
  std::uint64_t total = 0;
  std::string names;
  for (const auto& [routine, count] : tally) {
    total += count;
    names += fmt::format("{}{} x{}", names.empty() ? " (" : ", ", routine, count);
  }
  return fmt::format("{} call{}{}{}", total, total == 1 ? "" : "s", names, tally.empty() ? "" : ")");
}

}  // namespace

std::string redirection_summary(const protocol::Counters& counters) {
  std::map<model::Verdict, Tally> tallies;
  for (const protocol::Counter& counter : counters.in_use())
    if (counter.kind == protocol::Counter::Kind::redirection)
      tallies[counter.verdict][counter.name.data()] += counter.count;
  if (tallies.empty()) return {};
  std::string text = fmt::format("plumbline: replaced {}\n", listed(tallies[model::Verdict::replaced]));
  for (const auto& [verdict, tally] : tallies)
    if (verdict != model::Verdict::replaced)
      text += fmt::format("plumbline: left {} to the vendor: {}\n", listed(tally), reasons[static_cast<int>(verdict)]);
  return text;
}

}  // namespace plumbline::report
