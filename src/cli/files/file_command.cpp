#include "cli/files/file_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "library/io/matrix_market.hpp"
#include "library/io/output_file.hpp"

namespace plumbline::cli {
namespace {

struct Settings {
  std::vector<std::string> paths;
  std::string output = "-";
  std::string device = "auto";
  bool quiet = false;
};

Device choose_device(const std::string& name) {
  if (name == "cpu") return Device::cpu();
  if (name == "gpu" && Device::gpu_count() == 0) {
    throw std::runtime_error(fmt::format("there is no GPU: {}; pass --device cpu", PLUMBLINE_HAS_CUDA
                                                                                       ? "CUDA finds none, or no driver"
                                                                                       : "this build has no CUDA"));
  }
  return Device::automatic();
}

std::vector<io::MatrixFile> read_inputs(const std::vector<std::string>& paths) {
  if (std::ranges::count(paths, "-") > 1) throw std::invalid_argument("only one input can be '-', standard input");
  std::vector<io::MatrixFile> inputs(paths.size());
  std::ranges::transform(paths, inputs.begin(), io::read_matrix_market);
  for (const io::MatrixFile& input : inputs) {
    if (!input.warning.empty()) fmt::print(stderr, "plumbline: warning: {}\n", input.warning);
  }
  if (std::ranges::any_of(inputs, &io::MatrixFile::is_complex)) {
    for (io::MatrixFile& input : inputs) input = io::to_complex(std::move(input));
  }
  return inputs;
}

void run(const Settings& settings, const Computation& computation) {
  const Device device = choose_device(settings.device);
  io::OutputFile::require_writable(settings.output);
  const Outcome outcome = computation(device, read_inputs(settings.paths));
  io::write_matrix_market(outcome.result, settings.output);

  if (!settings.quiet) fmt::print(stderr, "device: {}\n{}", outcome.device.name(), outcome.facts);
  if (const auto entry = find_entry(outcome.result, is_not_finite)) {
    fmt::print(stderr, "plumbline: warning: the result has a NaN or Inf, first at {}\n", position_of(*entry));
  }
}

}  // namespace

Command file_command(std::string name, std::string summary, const std::vector<Input>& inputs,
                     const std::vector<Option>& options, Computation computation) {
  const auto settings = std::make_shared<Settings>();
  settings->paths.resize(inputs.size());
  Command command{.name = std::move(name),
                  .summary = std::move(summary),
                  .footer = "Files are Matrix Market, gzipped or not; '-' is standard input or output."};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    command.options.push_back({inputs[i].name, &settings->paths[i], inputs[i].help, "FILE", {}, true});
  }
  command.options.insert(command.options.end(), options.begin(), options.end());
  command.options.insert(
      command.options.end(),
      {{"-o,--output", &settings->output, "Write the result here, not to standard output; .gz compresses it", "FILE"},
       {"--device",
        &settings->device,
        "Where to compute; auto takes a GPU if there is one",
        "",
        {"auto", "gpu", "cpu"}},
       {"-q,--quiet", &settings->quiet, "Print only errors and warnings to standard error"}});
  command.action = [settings, computation = std::move(computation)] {
    run(*settings, computation);
    return 0;
  };
  return command;
}

void require_rows(const io::MatrixFile& operand, Index rows, const io::MatrixFile& matrix) {
  if (operand.rows == rows) return;
  throw io::FileError(fmt::format(
      "{}: this matrix is {} x {}, but it needs {} rows, since {} is {} x {}{}", operand.place(), operand.rows,
      operand.columns, rows, matrix.name, matrix.rows, matrix.columns,
      operand.columns == rows ? "; if its vectors are rows, 'plumbline transpose' turns them into columns" : ""));
}

io::MatrixFile blank_result(const io::MatrixFile& source, Index rows, Index columns) {
  io::MatrixFile result{.rows = rows, .columns = columns, .is_complex = source.is_complex};
  io::allocate_values(result, fmt::format("{}: the result", source.place()));
  return result;
}

bool is_not_finite(const io::Entry& entry) {
  return !std::isfinite(entry.value.real()) || !std::isfinite(entry.value.imag());
}

std::string position_of(const io::Entry& entry) {
  return fmt::format("row {}, column {}", entry.row + 1, entry.column + 1);
}

}  // namespace plumbline::cli
