// The two machine-readable formats: Plumbline's own JSON, schema 1, and SARIF 2.1.0.
#include <fmt/core.h>

#include <cctype>
#include <nlohmann/json.hpp>

#include "checker/report/report.hpp"

namespace plumbline::report {
namespace {

using Json = nlohmann::ordered_json;

/// Paths and names need not be UTF-8.
std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string message_of(const protocol::Finding& finding) {
  return finding.evidence.empty() ? finding.headline : finding.headline + "\n" + finding.evidence;
}

Json frame_of(const Location& location) {
  return {{"file", location.file},
          {"line", location.line},
          {"function", location.function},
          {"module", location.module},
          {"offset", location.offset}};
}

Json frames_of(const std::vector<Location>& locations) {
  Json frames = Json::array();
  for (const Location& location : locations) frames.push_back(frame_of(location));
  return frames;
}

Json changes_of(const protocol::Finding& finding) {
  Json changes = Json::object();
  for (const auto& [name, value] : finding.changes) changes[name] = value;
  return changes;
}

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool plain =
        std::isalnum(c) != 0 || std::string_view("/-._~").find(static_cast<char>(c)) != std::string_view::npos;
    uri += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

Json sarif_location(const Location& location) {
  Json result = Json::object();
  if (!location.module.empty() || location.line > 0)
    result["physicalLocation"]["artifactLocation"]["uri"] = uri_of(location.line > 0 ? location.file : location.module);
  if (location.line > 0) result["physicalLocation"]["region"]["startLine"] = location.line;
  if (!location.function.empty()) result["logicalLocations"][0]["name"] = location.function;
  return result;
}

/// In SARIF's messages, brackets start links and braces placeholders.
Json sarif_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']') escaped += '\\';
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", escaped}};
}

Json sarif_result(const Entry& entry) {
  const protocol::Finding& finding = entry.finding;
  Json result{{"ruleId", entry.rule()},
              {"ruleIndex", static_cast<int>(finding.rule)},
              {"level", protocol::to_string(finding.severity)},
              {"message", sarif_text(message_of(finding) + (finding.fix.empty() ? "" : "\nfix: " + finding.fix))},
              {"locations", Json::array({sarif_location(entry.location())})},
              {"occurrenceCount", entry.count},
              {"properties", {{"routine", finding.routine}, {"changes", changes_of(finding)}, {"ranks", entry.ranks}}}};
  for (const Location& frame : entry.shown_frames())
    result["stacks"][0]["frames"].push_back({{"location", sarif_location(frame)}});
  for (std::size_t i = 0; i < entry.related.size(); ++i) {
    result["relatedLocations"][i] = sarif_location(entry.related[i]);
    result["relatedLocations"][i]["id"] = i;
  }
  return result;
}

}  // namespace

std::string to_json(const Report& report) {
  Json findings = Json::array();
  for (const Entry& entry : report.findings) {
    const protocol::Finding& finding = entry.finding;
    Json& json = findings.emplace_back(Json{{"rule", entry.rule()},
                                            {"severity", protocol::to_string(finding.severity)},
                                            {"routine", finding.routine},
                                            {"file", entry.location().file},
                                            {"line", entry.location().line},
                                            {"function", entry.location().function},
                                            {"message", message_of(finding)},
                                            {"fix", finding.fix},
                                            {"changes", changes_of(finding)},
                                            {"count", entry.count},
                                            {"backtrace", frames_of(entry.shown_frames())},
                                            {"related", frames_of(entry.related)}});
    if (entry.ranks.empty()) continue;
    json["rank"] = entry.ranks.front();
    json["ranks"] = entry.ranks;
  }
  Json json{{"schema", 1},
            {"device", report.device},
            {"calls_checked", report.checked},
            {"calls_unchecked", report.unchecked},
            {"findings", findings},
            {"suppressed", report.suppressed},
            {"limitations", report.limitations}};
  if (report.verified > 0) json["calls_verified"] = report.verified;
  if (!report.stopped.empty()) json["stopped"] = report.stopped;
  return dump(json);
}

std::string to_sarif(const Report& report) {
  Json driver{{"name", "Plumbline"}, {"version", PLUMBLINE_VERSION}};
  for (const protocol::RuleInfo& rule : protocol::all_rules())
    driver["rules"].push_back({{"id", rule.id},
                               {"shortDescription", {{"text", rule.summary}}},
                               {"fullDescription", {{"text", rule.explanation}}},
                               {"defaultConfiguration", {{"level", protocol::to_string(rule.severity)}}}});
  Json invocation{{"executionSuccessful", report.stopped.empty()}};
  const auto notify = [&](std::string_view level, std::string_view text) {
    invocation["toolExecutionNotifications"].push_back({{"level", level}, {"message", sarif_text(text)}});
  };
  for (const std::string& limitation : report.limitations) notify("note", limitation);
  if (!report.stopped.empty()) notify("error", report.stopped);
  Json results = Json::array();
  for (const Entry& entry : report.findings) results.push_back(sarif_result(entry));
  const Json run{
      {"tool", {{"driver", driver}}},
      {"invocations", Json::array({invocation})},
      {"results", results},
      {"properties",
       {{"device", report.device}, {"calls_checked", report.checked}, {"calls_unchecked", report.unchecked}}}};
  return dump(
      {{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
       {"version", "2.1.0"},
       {"runs", Json::array({run})}});
}

}  // namespace plumbline::report
