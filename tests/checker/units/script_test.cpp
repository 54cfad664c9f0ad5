// A line of Python, on its way from a site to each form of the report.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "checker/protocol/archive.hpp"
#include "checker/protocol/protocol.hpp"
#include "checker/report/report.hpp"
#include "checker/report/standing.hpp"
#include "checker/state/site.hpp"

namespace plumbline {
namespace {

report::Report python_report() {
  const protocol::ScriptLine inner{"/home/ada/model.py", 41, "forward"};
  const protocol::ScriptLine outer{"/home/ada/train.py", 9, "<module>"};
  const state::Script caller{&outer};
  const state::Script script{&inner, &caller};
  protocol::Trace trace = state::trace_of({.stack = state::current_stack().stack, .script = &script});
  // As in an interpreter, no return address has a source line, with whatever options this test is built.
  for (protocol::CodeAddress& code : trace)
    if (!code.is_script() && code.module.find("libc.so") == std::string::npos) code.module = "/nowhere/python3";
  const protocol::Message sent{.finding = {.headline = "cublasSgemm reads a NaN", .trace = trace}};
  const protocol::Message received = protocol::decode(protocol::Subject::message, protocol::pack(sent));
  return {"gpu",
          {{.finding = received.finding, .backtrace = report::Symbols().resolve(received.finding.trace), .count = 1}}};
}

/// The file that is blamed, of these frames of a script. The innermost comes first.
std::string blamed_among(std::initializer_list<const char*> files) {
  protocol::Trace trace;
  for (const char* file : files) trace.push_back({.script = {file, 1, "f"}});
  return report::blamed_frame(report::Symbols().resolve(trace)).file;
}

TEST(ScriptLines, OfGeneratedCodeAreSkippedAndThoseOfANotebookAreNot) {
  for (const char* typed : {"/tmp/ipykernel_7/1234.py", "<ipython-input-3-9f>", "<python-input-0>", "/srv/bin/fit.py"})
    for (const char* generated : {"<eval_with_key>.4", "/tmp/torchinductor_ada/ab/cab.py", "<frozen runpy>", "<string>",
                                  "/opt/conda/lib/python3.12/functools.py", "/env/lib/python3.14/site-packages/x/y.py"})
      EXPECT_EQ(blamed_among({generated, typed, "/home/ada/outer.py"}), typed);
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

TEST(Frames, OfPlumblinesLibraryAndOfStdFunctionAreHidden) {
  report::Entry entry{.finding = {},
                      .backtrace = {{"/opt/lib/libplumbline.so.0", "plumbline::multiply"},
                                    {"/app", "solve", 0, "/opt/include/plumbline/solve.hpp", 3},
                                    {"/app", "std::_Function_handler<void (), Fit>::_M_invoke(std::_Any_data const&)"},
                                    {"/app", "void std::__invoke_impl<void, Fit&>(Fit&)"},
                                    {"/app", "run(std::function<void ()>)"}}};
  report::rank_frames(entry.backtrace);
  ASSERT_EQ(entry.shown_frames().size(), 2U);
  EXPECT_EQ(&entry.location(), &entry.backtrace[2]);  // It may hold the body of Fit.
  EXPECT_EQ(entry.shown_frames().back().function, "run(std::function<void ()>)");
}

TEST(Archive, RefusesEveryMessageThatIsCutShort) {
  const std::string bytes = protocol::pack(protocol::Message{.finding = python_report().findings.at(0).finding});
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(protocol::decode(protocol::Subject::message, bytes.substr(0, size)), std::length_error);
}

}  // namespace
}  // namespace plumbline
