// plumbline run
#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "report/collector.hpp"
#include "report/redirections.hpp"
#include "report/session.hpp"

namespace plumbline::cli {
namespace {

struct RunOptions {
  std::string device = "auto";
  bool always = false;
  bool quiet = false;
  std::vector<std::string> program;
};

int run(const RunOptions& options) {
  const std::string device = choose_device(options.device);
  const report::Linkage linkage = runnable_linkage(options.program.front(), device);
  // The CPU device refuses a call that breaks a rule, and the user should hear why.
  report::Collector collector(device, {.quiet = true});
  report::Outcome outcome;
  std::string summary;
  bool stopped = false;
  {
    report::Session session(device);
    session.set("RUN", options.always ? "always" : "faster");
    session.set("NO_POISON", "1");
    outcome = session.run(options.program, [&](const report::Message& message) { return collector.receive(message); });
    stopped = !collector.finish(session.counters(), outcome.signal == 0).stopped.empty();
    summary = report::redirection_summary(session.counters());
  }
  if (summary.empty() && !stopped)
    summary = fmt::format("plumbline: replaced 0 calls: {}\n",
                          why_sealed(linkage).value_or("no gbmv, geam, trsm, trsv, gels or SpMV call was seen"));
  if (device == "cpu") summary += "plumbline: note: this ran on the CPU device, so its times say nothing about a GPU\n";
  if (!options.quiet) std::fputs(summary.c_str(), stderr);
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
          .action = [o] { return run(*o); }};
}

}  // namespace plumbline::cli
