// The rules' identities, and what a rule says about a call.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace plumbline::protocol {

enum class Severity : std::uint8_t { error, warning, note };

enum class Rule : std::uint8_t {
#define RULE(enumerator, ...) enumerator,
#include "checker/protocol/rules.def"
};

struct RuleInfo {
  std::string_view id;  ///< Permanent: reports and suppression files hold it.
  Severity severity;
  std::string_view summary;
  std::string_view explanation;
};

/// In the order of `Rule`.
std::span<const RuleInfo> all_rules();
inline const RuleInfo& info(Rule rule) { return all_rules()[static_cast<std::size_t>(rule)]; }
/// Null if there is none.
const RuleInfo* find_rule(std::string_view id);
std::string_view to_string(Severity severity);

/// A line of a program that an interpreter runs, such as one in Python.
struct ScriptLine {
  std::string file{};
  int line = 0;
  std::string function{};

  auto operator<=>(const ScriptLine&) const = default;
  static auto members(auto& s) { return std::tie(s.file, s.line, s.function); }
};

/// A place in the program, in a form that outlives the process: a return address, or else a line of a script.
struct CodeAddress {
  std::string module{};
  std::uint64_t offset = 0;
  ScriptLine script{};

  [[nodiscard]] bool is_script() const { return script.line > 0; }
  static auto members(auto& c) { return std::tie(c.module, c.offset, c.script); }
};

/// Innermost call first. A script's lines follow the return addresses.
using Trace = std::vector<CodeAddress>;

/// Argument names and their proposed values, as in source.
using Changes = std::vector<std::pair<std::string, std::string>>;

struct Finding {
  Rule rule{};
  Severity severity{};
  std::string routine{};
  std::string headline{};  ///< One line.
  std::string evidence{};  ///< Any number of lines.
  std::string fix{};
  Changes changes{};
  Trace trace{};
  std::vector<Trace> mentions{};  ///< Other places, which the text refers to by mention_token().

  static auto members(auto& f) {
    return std::tie(f.rule, f.severity, f.routine, f.headline, f.evidence, f.fix, f.changes, f.trace, f.mentions);
  }
};

/// Stands in a finding's text for the source line of mentions[index], which only the launcher can look up.
inline std::string mention_token(std::size_t index) { return {'\x01', static_cast<char>('0' + index)}; }

}  // namespace plumbline::protocol
