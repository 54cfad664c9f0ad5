// plumbline rules
#include <fmt/core.h>

#include <memory>
#include <stdexcept>

#include "checker/protocol/finding.hpp"
#include "cli/commands.hpp"

namespace plumbline::cli {
namespace {

int print_rules(const std::string& id) {
  if (id.empty()) {
    for (const protocol::RuleInfo& rule : protocol::all_rules())
      fmt::print("{:<25} {:<8} {}\n", rule.id, protocol::to_string(rule.severity), rule.summary);
    return 0;
  }
  const protocol::RuleInfo* rule = protocol::find_rule(id);
  if (rule == nullptr) throw std::invalid_argument(fmt::format("'{}' is not a rule; 'plumbline rules' lists them", id));
  fmt::print("{} ({}): {}\n\n{}\n", rule->id, protocol::to_string(rule->severity), rule->summary, rule->explanation);
  return 0;
}

}  // namespace

Command rules_command() {
  const auto id = std::make_shared<std::string>();
  return {.name = "rules",
          .summary = "List the checker's rules, or explain one",
          .options = {{"ID", id.get(), "The rule to explain"}},
          .action = [id] { return print_rules(*id); }};
}

}  // namespace plumbline::cli
