#include "cli/files/file_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <utility>

#include "library/io/output_file.hpp"

namespace plumbline::cli {
namespace {

struct Settings {
  std::vector<std::string> paths;
  std::string output = "-";
  std::string device = "auto";
  bool quiet = false;
  std::string separator;
  std::string decimal;
  std::string skip_rows;
  std::string skip_columns;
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

std::optional<char> mark_named(std::string_view name) {
  if (name.empty()) return std::nullopt;
  if (name == "point") return '.';
  if (name == "comma") return ',';
  if (name == "semicolon") return ';';
  return name == "tab" ? '\t' : ' ';
}

/// One count for all the files, or a list with one for each, in which "auto" leaves it open.
std::vector<std::optional<Index>> counts_for(std::size_t files, std::string_view flag, const std::string& list) {
  std::vector<std::optional<Index>> counts;
  bool valid = true;
  for (std::size_t start = 0, end = 0; start <= list.size(); start = end + 1) {
    end = std::min(list.find(',', start), list.size());
    Index count = -1;
    const bool is_count = std::from_chars(&list[start], &list[end], count).ptr == &list[end] && count >= 0;
    valid = valid && (is_count || list.empty() || list.substr(start, end - start) == "auto");
    counts.push_back(is_count ? std::optional(count) : std::nullopt);
  }
  if (!valid || (counts.size() != 1 && counts.size() != files)) {
    throw std::invalid_argument(
        fmt::format("{} is '{}', but must be one count for all files, or a count or 'auto' for each of the {}, with "
                    "commas between",
                    flag, list, files));
  }
  counts.resize(files, std::optional(counts.front()));
  return counts;
}

/// A matrix that comes with a second file has columns. That file writes its numbers as the matrix does.
io::Pairs pairs_after(const std::vector<io::MatrixFile>& earlier, std::size_t files) {
  if (earlier.empty()) return files > 1 ? io::Pairs::two_numbers : io::Pairs::doubtful;
  if (earlier.front().decimal == 0) return io::Pairs::doubtful;
  return earlier.front().decimal == ',' ? io::Pairs::one_number : io::Pairs::two_numbers;
}

std::vector<io::MatrixFile> read_inputs(const Settings& settings, std::size_t required) {
  std::vector<std::string> paths = settings.paths;
  if (paths.size() > required && paths.back().empty()) paths.pop_back();
  if (std::ranges::count(paths, "-") > 1) throw std::invalid_argument("only one input can be '-', standard input");
  const auto rows = counts_for(paths.size(), "--skip-rows", settings.skip_rows);
  const auto columns = counts_for(paths.size(), "--skip-columns", settings.skip_columns);
  std::vector<io::MatrixFile> inputs;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const io::CsvFormat format{mark_named(settings.separator), mark_named(settings.decimal), rows[i], columns[i],
                               pairs_after(inputs, paths.size())};
    const io::MatrixFile& input = inputs.emplace_back(io::read_any(*io::open_file(paths[i]), format));
    if (!settings.quiet && !input.layout.empty()) fmt::print(stderr, "read {}: {}\n", input.name, input.layout);
    if (!input.warning.empty()) {
      fmt::print(stderr, "plumbline: warning: {}{}\n", input.warning,
                 input.has_doubtful_commas ? " (as read now)" : "");
    }
  }
  if (std::ranges::any_of(inputs, &io::MatrixFile::is_complex)) {
    for (io::MatrixFile& input : inputs) input = io::to_complex(std::move(input));
  }
  return inputs;
}

void run(const Settings& settings, std::size_t required, const Computation& computation) {
  const Device device = choose_device(settings.device);
  io::OutputFile::require_writable(settings.output);
  Outcome outcome = computation(device, read_inputs(settings, required));
  const std::optional<io::Entry> not_finite = find_entry(outcome.result, is_not_finite);
  outcome.further.push_back({std::move(outcome.result), settings.output});
  io::write_all(outcome.further);

  if (!settings.quiet) fmt::print(stderr, "device: {}\n{}", outcome.device.name(), outcome.facts);
  if (not_finite) {
    fmt::print(stderr, "plumbline: warning: the result has a NaN or Inf, first at {}\n", position_of(*not_finite));
  }
}

}  // namespace

Command file_command(std::string name, std::string summary, const std::vector<Input>& inputs,
                     const std::vector<Option>& options, Computation computation) {
  const auto settings = std::make_shared<Settings>();
  settings->paths.resize(inputs.size());
  Command command{.name = std::move(name),
                  .summary = std::move(summary),
                  .footer = "Files are Matrix Market or CSV, gzipped or not; '-' is standard input or output."};
  std::size_t required = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const bool is_required = !inputs[i].name.starts_with('-');
    required += is_required ? 1 : 0;
    command.options.push_back({inputs[i].name, &settings->paths[i], inputs[i].help, "FILE", {}, is_required});
  }
  command.options.insert(command.options.end(), options.begin(), options.end());
  command.options.insert(
      command.options.end(),
      {{"-o,--output", &settings->output,
        "Write the result here, not to standard output; .csv makes it CSV, and .gz compresses it", "FILE"},
       {"--device",
        &settings->device,
        "Where to compute; auto takes a GPU if there is one",
        "",
        {"auto", "gpu", "cpu"}},
       {"-q,--quiet", &settings->quiet, "Print only errors and warnings to standard error"},
       {"--separator",
        &settings->separator,
        "CSV: what stands between cells",
        "",
        {"comma", "semicolon", "tab", "space"}},
       {"--decimal", &settings->decimal, "CSV: the decimal mark", "", {"point", "comma"}},
       {"--skip-rows", &settings->skip_rows, "CSV: lines above the numbers, in all files or, as in 1,auto, in each",
        "N[,N]"},
       {"--skip-columns", &settings->skip_columns, "CSV: columns left of the numbers, in the same way", "N[,N]"}});
  command.action = [settings, required, computation = std::move(computation)] {
    run(*settings, required, computation);
    return 0;
  };
  return command;
}

void require_rows(const io::MatrixFile& operand, Index rows, const io::MatrixFile& matrix) {
  if (operand.rows == rows) return;
  throw io::FileError(fmt::format(
      "{}: this matrix is {} x {}, but it needs {} rows, since {} is {} x {}{}{}", operand.place(), operand.rows,
      operand.columns, rows, matrix.name, matrix.rows, matrix.columns,
      operand.columns == rows ? "; if its vectors are rows, 'plumbline transpose' turns them into columns" : "",
      operand.rows == rows + 1 && !operand.layout.empty() ? "; if its first row is a header, --skip-rows leaves it out"
                                                          : ""));
}

void require_same_rows(const io::MatrixFile& operand, const io::MatrixFile& matrix) {
  require_rows(operand, matrix.rows, matrix);
  // Stray empty rows in one file, or after every row, shift nothing.
  const auto has_gaps = [](const io::MatrixFile& file) {
    return !file.gaps.empty() && std::ssize(file.gaps) + 1 < file.rows;
  };
  if (!has_gaps(operand) || !has_gaps(matrix)) return;
  const auto [own, other] = std::ranges::mismatch(operand.gaps, matrix.gaps, {}, &io::Gap::row, &io::Gap::row);
  if (own == operand.gaps.end() || other == matrix.gaps.end()) return;
  throw io::FileError(
      fmt::format("{}:{}: this row is empty, and so is another one at {}:{}, so the rows between may not belong "
                  "together: delete an observation from both files if a part of it is missing, or else the empty rows",
                  operand.name, own->line, matrix.name, other->line));
}

io::MatrixFile blank_result(const io::MatrixFile& source, Index rows, Index columns) {
  io::MatrixFile result{.rows = rows, .columns = columns, .is_complex = source.is_complex};
  io::allocate_values(result, fmt::format("{}: the result", source.place()));
  return result;
}

bool is_not_finite(const io::Entry& entry) {
  return !std::isfinite(entry.value.real()) || !std::isfinite(entry.value.imag());
}

void require_finite(const io::MatrixFile& matrix, const std::vector<double>& weights) {
  const auto spoils = [&](const io::Entry& e) { return is_not_finite(e) && (weights.empty() || weights[e.row] > 0); };
  if (const auto entry = find_entry(matrix, spoils)) {
    throw io::FileError(fmt::format("{}: there is a NaN or Inf at {}, and a solution needs finite numbers", matrix.name,
                                    position_of(*entry)));
  }
}

void warn_of_few_digits(double error_bound) {
  constexpr double three_digits = 1e-3;
  if (error_bound <= three_digits) return;
  fmt::print(stderr,
             "plumbline: warning: fewer than 3 digits of the solution are certain (the error bound is {:.2g})\n",
             error_bound);
}

std::string position_of(const io::Entry& entry) {
  return fmt::format("row {}, column {}", entry.row + 1, entry.column + 1);
}

}  // namespace plumbline::cli
