// plumbline check
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/explainer.hpp"
#include "cli/launch.hpp"
#include "report/collector.hpp"
#include "report/session.hpp"

namespace plumbline::cli {
namespace {

struct CheckOptions {
  std::string device = "auto";
  std::string json;
  std::string sarif;
  std::string log_file;
  std::string colour = "auto";
  std::vector<std::string> suppressions;
  int error_exit_code = 1;
  bool no_poison = false;
  report::CollectorOptions collector;
  ExplainOptions explain;
  std::vector<std::string> program;
};

/// Opened before the program runs, so that a bad path costs no run.
class ReportFile {
 public:
  explicit ReportFile(std::string_view pattern) {
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      const std::string_view code = pattern.substr(i, 2);
      path_ += code == "%p" ? std::to_string(getpid()) : std::string(1, pattern[i]);
      if (code == "%p" || code == "%%") ++i;
    }
    if (!path_.empty()) file_.reset(std::fopen(path_.c_str(), "we"));
    if (!path_.empty() && !file_) fail();
  }

  [[nodiscard]] std::FILE* get() const { return file_.get(); }
  void write(const std::string& text) const {
    if (std::fputs(text.c_str(), get()) < 0 || std::fflush(get()) != 0) fail();
  }

 private:
  [[noreturn]] void fail() const { throw std::system_error(errno, std::generic_category(), "cannot write " + path_); }

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

bool wants_colour(const std::string& asked, std::FILE* log) {
  const auto variable = [](const char* name) {
    return std::string_view(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  return asked == "auto" ? isatty(fileno(log)) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb"
                         : asked == "always";
}

std::string why_no_calls(const report::Linkage& linkage, const std::string& device) {
  if (const auto reason = why_sealed(linkage)) return *reason;
  return fmt::format("the program ended before its first cuBLAS, cuSOLVER or cuSPARSE call, or links them statically{}",
                     device == "cpu" ? ", or looks for a GPU through the driver or a static runtime" : "");
}

int check(CheckOptions& options) {
  if (options.error_exit_code < 0 || options.error_exit_code > 255)
    throw std::invalid_argument("--error-exitcode takes 0 to 255");
  for (const std::string& path : options.suppressions)
    for (report::Suppression& suppression : report::read_suppressions(path))
      options.collector.suppressions.push_back(std::move(suppression));
  Explainer explainer(options.explain);
  const std::string device = choose_device(options.device);
  const report::Linkage linkage = runnable_linkage(options.program.front(), device);
  const ReportFile json(options.json);
  const ReportFile sarif(options.sarif);
  const ReportFile log(options.log_file);
  if (log.get() != nullptr) options.collector.log = log.get();
  options.collector.colour = wants_colour(options.colour, options.collector.log);

  report::Collector collector(device, options.collector);
  report::Outcome outcome;
  report::Report found;
  bool applied = true;
  {
    report::Session session(device);
    session.set("RUN", "");
    session.set("NO_POISON", options.no_poison ? "1" : "");
    explainer.configure(session);
    outcome = session.run(options.program,
                          [&](const report::Message& message) { return explainer.receive(message, collector); });
    if (!outcome.cut_short) applied = explainer.conclude(collector);
    found = collector.finish(session.counters(), outcome.signal == 0 && !outcome.cut_short);
  }
  const bool saw_nothing = found.checked == 0 && found.unchecked.empty() && found.stopped.empty();
  if (saw_nothing) found.limitations.push_back("no call was seen: " + why_no_calls(linkage, device));
  if (options.no_poison) found.limitations.emplace_back("--no-poison turns uninitialized-input off");
  if (!options.collector.quiet || saw_nothing)
    std::fputs(report::summary(found, options.collector.colour).c_str(), options.collector.log);
  if (json.get() != nullptr) json.write(report::to_json(found));
  if (sarif.get() != nullptr) sarif.write(report::to_sarif(found));

  if (outcome.cut_short) return options.error_exit_code;
  report::raise_if_signalled(outcome);
  if (!found.stopped.empty()) return exit_usage;
  if (outcome.exit_code != 0) return outcome.exit_code;
  const bool failed =
      std::ranges::any_of(found.findings, [&](const report::Entry& entry) { return collector.fails(entry); });
  if (failed) return options.error_exit_code;
  return applied ? 0 : exit_usage;
}

}  // namespace

Command check_command() {
  const auto o = std::make_shared<CheckOptions>();
  return {.name = "check",
          .summary = "Find the mistakes in a program's cuBLAS, cuSOLVER and cuSPARSE calls",
          .options =
              {
                  device_option(o->device),
                  {"--json", &o->json, "Write the report as JSON", "FILE"},
                  {"--sarif", &o->sarif, "Write the report as SARIF 2.1.0", "FILE"},
                  {"--log-file", &o->log_file, "Write the text report here instead of to stderr", "FILE"},
                  {"--color",
                   &o->colour,
                   "Colour the text report; auto does on a terminal",
                   "",
                   {"auto", "always", "never"}},
                  {"--suppressions", &o->suppressions, "Leave out the findings that this file lists; may be repeated",
                   "FILE"},
                  {"--gen-suppressions", &o->collector.generate_suppressions, "Print a suppression under each finding"},
                  {"--error-exitcode", &o->error_exit_code, "The exit code after an error (default 1)", "N"},
                  {"--exit-on-first-error", &o->collector.exit_on_first_error, "End the program at the first error"},
                  {"--strict", &o->collector.strict, "Count warnings as errors"},
                  {"--quiet", &o->collector.quiet, "Print errors and warnings only"},
                  {"--no-poison", &o->no_poison, "Leave new allocations as they are; turns uninitialized-input off"},
                  {"--show", &o->explain.show, "Print each call as mathematics, with its operands and its result"},
                  {"--expect", &o->explain.expect,
                   "Compare the last result of that size with these numbers, and explain a difference", "FILE"},
                  {"--verify", &o->explain.verify, "Check that the library computed what each call asked for"},
                  {"--at", &o->explain.at, "Apply --show, --expect and --verify to the calls made at this line",
                   "FILE:LINE"},
              },
          .program = &o->program,
          .footer =
              "In a FILE to be written, %p stands for Plumbline's process number and %% for %.\n"
              "The exit code is the program's if that is not 0, else 1 after an error, else 0.",
          .action = [o] { return check(*o); }};
}

}  // namespace plumbline::cli
