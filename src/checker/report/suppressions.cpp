#include "checker/report/suppressions.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <system_error>

namespace plumbline::report {
namespace {

constexpr std::string_view blanks = " \t\r";
constexpr std::size_t largest_file = 16 << 20;

bool glob(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

/// A path matches as a whole, or from any of its folders on.
bool glob_path(const std::string& pattern, const std::string& path) {
  return glob(pattern, path) || glob("*/" + pattern, path);
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  text = trimmed(text.substr(word.size()));
  return std::string(word);
}

/// A comment starts with a # at the start of a line or after a blank.
std::string_view without_comment(std::string_view line) {
  for (std::size_t at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1))
    if (at == 0 || blanks.find(line[at - 1]) != std::string_view::npos) return line.substr(0, at);
  return line;
}

/// Throws the problem, without its place.
std::optional<Suppression> parse_line(std::string_view line) {
  if (line.find('\0') != std::string_view::npos)
    throw std::runtime_error("this is not UTF-8 text; save the file as UTF-8");
  line = trimmed(without_comment(line));
  if (line.empty()) return std::nullopt;
  Suppression suppression{take_word(line)};
  if (suppression.rule == "version") {
    if (line != "1")
      throw std::runtime_error(fmt::format("version '{}' is not one that this Plumbline reads; it reads 1", line));
    return std::nullopt;
  }
  const auto is_named = [&](const protocol::RuleInfo& rule) { return glob(suppression.rule, std::string(rule.id)); };
  if (std::ranges::none_of(protocol::all_rules(), is_named))
    throw std::runtime_error(
        fmt::format("'{}' is not a rule. A line is RULE [ROUTINE [PLACE]]; 'plumbline rules' lists the rules",
                    suppression.rule.substr(0, 80)));
  if (!line.empty()) suppression.routine = take_word(line);
  if (!suppression.routine.starts_with("cu") && suppression.routine.find_first_of("*?") > 1)
    throw std::runtime_error(fmt::format("'{}' is not a routine; write * before a place to match every routine",
                                         suppression.routine.substr(0, 80)));
  if (const std::size_t suffix = suppression.routine.find("_v2"); suffix != std::string::npos)
    suppression.routine.erase(suffix, 3);
  if (!line.empty()) suppression.place = line;
  return suppression;
}

}  // namespace

bool Suppression::matches(const Entry& entry) const {
  const auto is_here = [&](const Location& frame) {
    return glob(place, frame.function) || glob_path(place, frame.module) || glob_path(place, frame.file) ||
           glob_path(place, fmt::format("{}:{}", frame.file, frame.line));
  };
  return glob(rule, std::string(entry.rule())) && glob(routine, entry.finding.routine) &&
         (place == "*" || std::ranges::any_of(entry.backtrace, is_here));
}

std::vector<Suppression> parse_suppressions(std::string_view text, std::string_view name) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<Suppression> suppressions;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    try {
      if (auto suppression = parse_line(text.substr(0, end))) suppressions.push_back(std::move(*suppression));
    } catch (const std::runtime_error& problem) {
      throw std::runtime_error(fmt::format("{}:{}: {}", name, number, problem.what()));
    }
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return suppressions;
}

std::vector<Suppression> read_suppressions(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text(largest_file + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  if (text.size() > largest_file) throw std::runtime_error(path + ": a suppression file may hold at most 16 MiB");
  return parse_suppressions(text, path);
}

std::string suppression_for(const Entry& entry) {
  const Location& at = entry.location();
  const std::string place = at.line > 0 ? at.brief() : at.module.substr(at.module.rfind('/') + 1);
  std::string pattern;
  for (const char c : place) {
    if (std::string_view("*?[\\#").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c == '\n' || c == '\r' ? '?' : c;
  }
  return fmt::format("{} {} {}", entry.rule(), entry.finding.routine.empty() ? "*" : entry.finding.routine, pattern);
}

}  // namespace plumbline::report
