// A line of Python, on its way from a site to each form of the report.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "checker/protocol/archive.hpp"
#include "checker/protocol/protocol.hpp"
#include "checker/report/report.hpp"
#include "checker/state/site.hpp"

namespace plumbline {
namespace {

state::Site python_site(int line) {
  return state::with_script(state::current_stack(),
                            {{"/home/ada/model.py", line, "forward"}, {"/home/ada/train.py", 9, "<module>"}});
}

report::Report python_report() {
  protocol::Trace trace = state::trace_of(python_site(41));
  // As in an interpreter, no return address has a source line, with whatever options this test is built.
  for (protocol::CodeAddress& code : trace)
    if (!code.is_script() && code.module.find("libc.so") == std::string::npos) code.module = "/nowhere/python3";
  const protocol::Message sent{.finding = {.headline = "cublasSgemm reads a NaN", .trace = trace}};
  const protocol::Message received = protocol::decode(protocol::Subject::message, protocol::pack(sent));
  return {"gpu",
          {{.finding = received.finding, .backtrace = report::Symbols().resolve(received.finding.trace), .count = 1}}};
}

TEST(ScriptLines, TellSitesApart) {
  const auto at = [](int line) { return state::with_script({1}, {{"a.py", line, "f"}}); };
  EXPECT_EQ(at(1), at(1));
  EXPECT_NE(at(1), at(2));
}

TEST(ScriptLines, ReachTheText) {
  const std::string text = report::to_text(python_report().findings.at(0), false);
  EXPECT_NE(text.find("--> model.py:41 in forward\n"), std::string::npos) << text;
  EXPECT_TRUE(text.ends_with("\n  called from train.py:9 in <module>\n")) << text;
}

TEST(ScriptLines, ReachJson) {
  const auto finding = nlohmann::json::parse(report::to_json(python_report())).at("findings").at(0);
  EXPECT_EQ(finding.at("file"), "/home/ada/model.py");
  EXPECT_EQ(finding.at("line"), 41);
  EXPECT_EQ(finding.at("function"), "forward");
}

TEST(ScriptLines, ReachSarif) {
  const auto sarif = nlohmann::json::parse(report::to_sarif(python_report()));
  const auto& location = sarif.at("/runs/0/results/0/locations/0"_json_pointer);
  EXPECT_EQ(location.at("/physicalLocation/artifactLocation/uri"_json_pointer), "file:///home/ada/model.py");
  EXPECT_EQ(location.at("/physicalLocation/region/startLine"_json_pointer), 41);
  EXPECT_EQ(location.at("/logicalLocations/0/name"_json_pointer), "forward");
}

TEST(Archive, RefusesEveryMessageThatIsCutShort) {
  const std::string bytes = protocol::pack(protocol::Message{.finding = python_report().findings.at(0).finding});
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(protocol::decode(protocol::Subject::message, bytes.substr(0, size)), std::length_error);
}

}  // namespace
}  // namespace plumbline
