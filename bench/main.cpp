// plumbline-bench: the speed table, or a sweep of random problems.
#include "report.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <chrono>
#include <cmath>
#include <fstream>

namespace plumbline::bench {
namespace {

struct Options {
  std::string device = "auto";
  std::vector<std::string> names;
  std::string json;
  bool list = false;
  bool skip_vendor = false;
  bool skip_extras = false;
  int repeats = Settings{}.repeats;
  int sweep = 0;
  bool whole_solves = false;
  std::uint32_t seed = 1;
  double seconds = 60;
  int worst = 30;
};

void declare(CLI::App& app, Options& options) {
  app.set_version_flag("--version", "plumbline-bench " PLUMBLINE_VERSION);
  app.option_defaults()->always_capture_default();
  app.add_option("names", options.names, "Only these rows, or those of an operation: solve-8k-1, band");
  app.add_option("--device", options.device, "Where to run")->check(CLI::IsMember({"auto", "gpu", "cpu"}));
  app.add_option("--json", options.json, "Also write the results to this file");
  app.add_flag("--list", options.list, "Name the problems, and run nothing");
  auto* skip = app.add_flag("--skip-vendor", options.skip_vendor, "Do not time the vendor; still compare results");
  app.add_flag("--skip-extras", options.skip_extras, "Do not time gels, whole gbmv, gtsv2_nopivot or CSR set-up");
  app.add_option("--repeats", options.repeats, "Runs to take the median of; fewer for slow ones")
      ->check(CLI::PositiveNumber);
  auto* sweep = app.add_option("--sweep", options.sweep, "Run this many random problems instead of the table")
                    ->check(CLI::PositiveNumber)
                    ->excludes(skip);
  app.add_flag("--whole-solves", options.whole_solves, "Draw whole solves, batches and sparse times dense")
      ->needs(sweep);
  app.add_option("--seed", options.seed, "Chooses the sweep's problems")->needs(sweep);
  app.add_option("--seconds", options.seconds, "End the sweep after this long")
      ->check(CLI::PositiveNumber)
      ->needs(sweep);
  app.add_option("--worst", options.worst, "How many of its points to print")->check(CLI::PositiveNumber)->needs(sweep);
  app.footer("Exit code: 0, or 1 if a result is wrong or a problem fails, or 2 for a usage error.");
}

std::vector<Problem> choose_problems(const Options& options, bool on_gpu) {
  std::vector<Problem> problems = options.sweep > 0 ? std::vector<Problem>{} : table(on_gpu);
  const Sweep sweep = options.whole_solves ? Sweep::whole_solves : Sweep::five_operations;
  for (int index = 0; index < options.sweep; ++index)
    problems.push_back(sweep_point(sweep, options.seed, index, on_gpu));
  if (options.names.empty()) return problems;
  std::vector<Problem> chosen;
  for (const std::string& name : options.names) {
    const std::size_t before = chosen.size();
    std::ranges::copy_if(problems, std::back_inserter(chosen), [&](const Problem& problem) {
      return problem.name == name || name_of(problem.operation) == name;
    });
    if (chosen.size() == before) throw std::runtime_error(fmt::format("no problem is named '{}'; see --list", name));
  }
  return chosen;
}

Platform open_platform([[maybe_unused]] Device device) {
#if PLUMBLINE_HAS_GPU_BACKEND
  if (device.is_gpu()) return gpu_platform(device);
#endif
  return cpu_platform();
}

std::vector<Row> run_problems(const Options& options, const Platform& platform, Settings settings,
                              const Ceilings& ceilings, const std::vector<Problem>& problems) {
  const bool sweeping = options.sweep > 0;
  if (sweeping) {
    settings.seconds = 0.01;
    settings.settling /= 10;
  }
  settings.extras = !sweeping && !options.skip_extras;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(options.seconds);
  std::vector<Row> rows;
  for (const Problem& problem : problems) {
    if (sweeping && std::chrono::steady_clock::now() > deadline) break;
    Row& row = rows.emplace_back(Row{problem});
    try {
      row.measured = measure(platform, settings, ceilings, problem);
    } catch (const std::runtime_error& error) {
      row.failure = error.what();
    }
    if (!sweeping) print_row(row);
  }
  if (sweeping) print_sweep(rows, options.worst);
  return rows;
}

int run(const Options& options, char** arguments) {
  const bool on_gpu = options.device == "auto" ? Device::gpu_count() > 0 : options.device == "gpu";
  const std::vector<Problem> problems = choose_problems(options, on_gpu);
  if (options.list) {
    for (const Problem& problem : problems) fmt::print("{:<22} {}\n", problem.name, describe(problem));
    return 0;
  }
  if (!on_gpu) restart_with_fit_kernels(arguments);
  const Platform platform = open_platform(on_gpu ? Device::gpu() : Device::cpu());
  // Appending nothing shows a bad path now, and leaves earlier results alone.
  const auto cannot_write = [&] { return std::runtime_error(fmt::format("cannot write '{}'", options.json)); };
  if (!options.json.empty() && !std::ofstream(options.json, std::ios::app)) throw cannot_write();
  // Other programs disturb a CPU, and so a GPU's shortest calls, but seldom in every round. A GPU's memory is about 15%
  // slower for a while after gigabytes have been freed, as they are between problems.
  const Settings settings{.repeats = options.repeats,
                          .seconds = on_gpu ? 0.2 : 0.01,
                          .rounds = on_gpu ? 5 : 11,
                          .steady = on_gpu ? 30e-6 : INFINITY,
                          .settling = on_gpu ? 0.05 : 0,
                          .time_vendor = !options.skip_vendor};
  const Ceilings ceilings = measure_ceilings(platform, settings);
  print_heading(platform, ceilings);
  const std::vector<Row> rows = run_problems(options, platform, settings, ceilings, problems);
  if (!options.json.empty()) {
    std::ofstream file(options.json);
    write_json(file, platform, ceilings, rows);
    if (!file.flush()) throw cannot_write();
  }
  return std::ranges::all_of(rows, &Row::right) ? 0 : 1;
}

}  // namespace
}  // namespace plumbline::bench

int main(int count, char** arguments) try {
  CLI::App app("Times Plumbline beside the vendor's libraries and the hardware's floor", "plumbline-bench");
  plumbline::bench::Options options;
  plumbline::bench::declare(app, options);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return plumbline::bench::run(options, arguments);
} catch (const std::exception& error) {
  std::fprintf(stderr, "plumbline-bench: error: %s\n", error.what());
  return 2;
}
