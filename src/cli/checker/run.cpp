// plumbline run
#include <fmt/core.h>

#include <memory>

#include "checker/report/obstacles.hpp"
#include "checker/report/redirections.hpp"
#include "cli/checker/launch.hpp"
#include "cli/commands.hpp"

namespace plumbline::cli {
namespace {

struct RunOptions {
  std::string device = "auto";
  bool always = false;
  bool quiet = false;
  std::vector<std::string> program;
};

int run_redirected(const RunOptions& options) {
  const std::string device = choose_device(options.device);
  const report::Linkage linkage = report::linkage_of(options.program.front());
  if (const auto reason = why_unrunnable(options.program.front(), linkage, device)) throw std::runtime_error(*reason);
  // The CPU device refuses a call that breaks a rule, and the user should hear why.
  const auto print = [](const std::string& text) { std::fputs(text.c_str(), stderr); };
  report::Collector collector(device, {.print = print, .quiet = true});
  report::Outcome outcome;
  std::string summary;
  bool stopped = false;
  {
    report::Session session(device);
    session.set("RUN", options.always ? "always" : "faster");
    session.set("NO_POISON", "1");
    report::Obstacles obstacles;
    outcome = session.run({options.program},
                          [&](const protocol::Message& message) { return obstacles.receive(message, collector); });
    const report::Report found = collector.finish(session.counters(), outcome);
    stopped = !found.stopped.empty();
    if (device == "cpu" && outcome.failed())
      for (const std::string& note : obstacles.notes(found, outcome, linkage)) print("plumbline: note: " + note + "\n");
    summary = report::redirection_summary(session.counters());
  }
  if (summary.empty() && !stopped)
    summary = fmt::format("plumbline: replaced 0 calls: {}\n",
                          why_sealed(linkage).value_or("no gbmv, geam, trsm, trsv, gels or SpMV call was seen"));
  if (device == "cpu") summary += "plumbline: note: this ran on the CPU device, so its times say nothing about a GPU\n";
  if (!options.quiet) print(summary);
  report::raise_if_signalled(outcome);
  return stopped ? exit_usage : outcome.exit_code;
}

}  // namespace

Command run_command() {
  const auto o = std::make_shared<RunOptions>();
  return {.name = "run",
          .summary = "Run a program's gbmv, geam, trsm, trsv, gels and SpMV calls on Plumbline's kernels",
          .options =
              {
                  device_option(o->device),
                  {"--always", &o->always, "Replace calls even where the vendor is expected to be faster"},
                  {"--quiet", &o->quiet, "Do not print what was replaced"},
              },
          .program = &o->program,
          .footer = "The exit code is the program's.",
          .action = [o] { return run_redirected(*o); }};
}

}  // namespace plumbline::cli
