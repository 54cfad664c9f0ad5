#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "checker/report/report.hpp"
#include "checker/report/standing.hpp"

namespace plumbline::report {
namespace {

using protocol::Severity;

/// So that a finding stays on one screen.
constexpr std::size_t callers_shown = 8;
constexpr std::string_view bold = "1";
constexpr std::string_view blue = "1;34";
constexpr std::string_view green = "1;32";

std::string_view colour_of(Severity severity) {
  constexpr std::array<std::string_view, 3> codes{"1;31", "1;33", "1;36"};
  return codes[static_cast<std::size_t>(severity)];
}

std::string paint(std::string_view text, std::string_view code, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string indented(std::string_view text) {
  std::string lines;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    lines += fmt::format("  {}\n", text.substr(start, end - start));
  }
  return lines;
}

std::string source_line(const Location& location) {
  std::ifstream file(location.file);
  std::string line;
  for (int n = 0; n < location.line; ++n)
    if (!std::getline(file, line)) return "";
  std::erase_if(line, [](unsigned char c) { return c < ' ' && c != '\t'; });
  return line;
}

std::string place(const Location& frame) {
  return frame.line > 0 && !frame.function.empty() ? fmt::format("{} in {}", frame.brief(), frame.function)
                                                   : frame.brief();
}

std::string callers(const Entry& entry) {
  std::string text;
  const auto blamed =
      std::ranges::find_if(entry.backtrace, [&](const Location& frame) { return &frame == &entry.location(); });
  if (blamed == entry.backtrace.end()) return text;
  const auto inner = std::ranges::find(entry.backtrace.begin(), blamed, Standing::package, &Location::standing);
  if (inner != blamed) text += fmt::format("  by way of {}\n", place(*inner));
  std::size_t shown = 0;
  for (auto frame = blamed + 1; frame != entry.backtrace.end() && shown < callers_shown; ++frame) {
    if (frame->standing > blamed->standing) continue;
    text += fmt::format("  called from {}\n", place(*frame));
    ++shown;
  }
  return text;
}

}  // namespace

std::size_t Report::count(Severity severity) const {
  return std::ranges::count(findings, severity, [](const Entry& entry) { return entry.finding.severity; });
}

std::string source_excerpt(const Location& location, bool colour) {
  std::string text = fmt::format("  {} {}\n", paint("-->", blue, colour), place(location));
  if (location.line == 0 && is_installed_package(location.module))
    return text + "  No Python line is known: the call may come from one of the framework's own threads.\n";
  if (location.line == 0) return text + "  Compile with -g to see the source line.\n";
  const std::string line = source_line(location);
  return line.empty() ? text
                      : text + fmt::format("{} {}\n", paint(fmt::format("{:5} |", location.line), blue, colour), line);
}

std::string to_text(const Entry& entry, bool colour) {
  const protocol::Finding& finding = entry.finding;
  const std::string label = fmt::format("{}[{}]", protocol::to_string(finding.severity), entry.rule());
  const std::string rank = entry.ranks.empty() ? "" : fmt::format(" (rank {})", entry.ranks.front());
  std::string text = fmt::format("{}: {}{}\n", paint(label, colour_of(finding.severity), colour),
                                 paint(finding.headline, bold, colour), rank);
  text += source_excerpt(entry.location(), colour) + indented(finding.evidence);
  if (!finding.fix.empty()) text += indented(paint("fix:", green, colour) + " " + finding.fix);
  return text + callers(entry);
}

std::string summary(const Report& report, bool colour) {
  std::string text;
  for (const Entry& entry : report.findings)
    if (entry.count > 1)
      text +=
          fmt::format("plumbline: {} at {} happened {} times{}\n", entry.rule(), entry.location().brief(), entry.count,
                      entry.ranks.size() > 1 ? fmt::format(", in ranks {}", fmt::join(entry.ranks, ", ")) : "");
  for (const std::string& limitation : report.limitations) text += fmt::format("plumbline: note: {}\n", limitation);

  std::vector<std::string> found;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note})
    if (const std::size_t count = report.count(severity); count > 0 || severity == Severity::error)
      found.push_back(
          paint(counted(count, protocol::to_string(severity)), count > 0 ? colour_of(severity) : bold, colour));
  std::uint64_t unchecked = 0;
  std::vector<std::string> names;
  for (const auto& [name, count] : report.unchecked) {
    unchecked += count;
    names.push_back(fmt::format("{} x{}", name, count));
  }
  text += fmt::format("plumbline: {} in {} checked; {} not checked", fmt::join(found, ", "),
                      counted(report.checked, "call"), counted(unchecked, "call"));
  if (!names.empty()) text += fmt::format(" ({})", fmt::join(names, ", "));
  if (report.verified > 0) text += fmt::format("; {} verified", counted(report.verified, "result"));
  if (report.suppressed > 0) text += fmt::format("; {} suppressed", counted(report.suppressed, "finding"));
  return text + "\n";
}

}  // namespace plumbline::report
