#include "checker/protocol/finding.hpp"

#include <algorithm>
#include <array>

namespace plumbline::protocol {
namespace {

using enum Severity;

constexpr auto rules = std::to_array<RuleInfo>({
#define RULE(enumerator, ...) {__VA_ARGS__},
#include "checker/protocol/rules.def"
});

}  // namespace

std::span<const RuleInfo> all_rules() { return rules; }

const RuleInfo* find_rule(std::string_view id) {
  const auto* rule = std::ranges::find(rules, id, &RuleInfo::id);
  return rule == rules.end() ? nullptr : rule;
}

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"error", "warning", "note"};
  return names[static_cast<std::size_t>(severity)];
}

}  // namespace plumbline::protocol
