// The rules' identities, and what a rule says about a call.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace plumbline::model {

enum class Severity : std::uint8_t { error, warning, note };

enum class Rule : std::uint8_t {
  out_of_bounds,
  use_after_free,
  wrong_memory_space,
  misaligned,
  aliased_operands,
  uninitialized_input,
  invalid_argument,
  short_workspace,
  invalid_sparse_structure,
  stale_analysis,
  ignored_failure,
  stream_race,
  wrong_result,
  unexpected_result,
  wrong_triangle,
  band_layout,
  type_mismatch,
  non_finite,
  singular_matrix,
  not_converged,
  slow_call,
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

/// A return address in a form that outlives the process.
struct CodeAddress {
  std::string module;
  std::uint64_t offset = 0;
};

/// Innermost call first.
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
};

/// Stands in a finding's text for the source line of mentions[index], which only the launcher can look up.
inline std::string mention_token(std::size_t index) { return {'\x01', static_cast<char>('0' + index)}; }

}  // namespace plumbline::model
