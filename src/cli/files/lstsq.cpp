// plumbline lstsq A B
#include <fmt/core.h>

#include <plumbline/regression.hpp>

#include <cmath>
#include <memory>

#include "cli/commands.hpp"
#include "cli/files/file_command.hpp"
#include "library/io/output_file.hpp"

namespace plumbline::cli {
namespace {

struct FitSettings {
  std::optional<double> rank_tolerance;
  std::optional<double> ridge;
  std::string standard_errors;  ///< a path
};

/// Also warns, even under --quiet, of a solution that is not the only one or has few certain digits.
std::string describe(const LeastSquaresInfo& info, Index full_rank) {
  if (info.rank < full_rank) {
    fmt::print(stderr,
               "plumbline: warning: the rank was cut to {} of {} (the condition of the whole is {:.3g}), so other "
               "solutions fit as well, and this is the shortest\n",
               info.rank, full_rank, info.uncut_condition);
  }
  warn_of_few_digits(info.error_bound);
  // The bound is printed in full, since rounding could make it too small.
  return fmt::format("route: {}\nrank: {}\ncondition: {:.3g}\nuncut condition: {:.3g}\nresidual: {}\nerror bound: {}\n",
                     to_string(info.route), info.rank, info.condition, info.uncut_condition, info.residual_norm,
                     info.error_bound);
}

Outcome fit(Device device, io::MatrixFile& a, io::MatrixFile& b, const LeastSquaresOptions& options) {
  io::MatrixFile x;
  LeastSquaresInfo info;
  with_element_type(a, [&]<class T>(T) {
    const MatrixView<T> matrix = on_device<T>(device, a);
    const MatrixView<T> sides = on_device<T>(device, b);
    x = blank_result(a, a.columns, b.columns);
    compute_into<T>(x, device, [&](const MatrixView<T>& out) { info = least_squares(matrix, sides, out, options); });
  });
  return {std::move(x), device, describe(info, std::min(a.rows, a.columns))};
}

std::vector<double> weights_in(io::MatrixFile file, const io::MatrixFile& a) {
  if (file.columns != 1 && (file.rows != 1 || file.columns != a.rows)) {
    throw io::FileError(
        fmt::format("{}: this is {} x {}, but the weights are one column, with a number for each row of {}",
                    file.place(), file.rows, file.columns, a.name));
  }
  if (file.columns == 1) require_same_rows(file, a);
  file = io::to_dense(std::move(file));
  std::vector<double> weights(a.rows);
  for (Index i = 0; i < a.rows; ++i) {
    const io::Entry entry = file.entry(i);
    weights[i] = entry.value.real();
    if (!is_not_finite(entry) && weights[i] >= 0 && entry.value.imag() == 0) continue;
    throw io::FileError(fmt::format("{}: the weight at {} is {}, but must be real, finite and at least 0", file.name,
                                    position_of(entry),
                                    entry.value.imag() == 0 ? fmt::format("{}", weights[i]) : "complex"));
  }
  return weights;
}

/// A few go to the terminal as well as to their file.
std::string standard_error_line(const io::MatrixFile& errors) {
  constexpr Index most_on_a_line = 20;
  if (errors.columns != 1 || errors.rows > most_on_a_line) return "";
  std::string line = "standard errors:";
  for (const double error : errors.values) line += fmt::format(" {:.6g}", error);
  return line + '\n';
}

/// Each column of B is a regression of its own. `weights` may be empty.
Outcome regress_files(Device device, io::MatrixFile& a, io::MatrixFile& b, const std::vector<double>& weights,
                      const FitSettings& settings) {
  if (!settings.standard_errors.empty()) io::OutputFile::require_writable(settings.standard_errors);
  io::MatrixFile x = blank_result(a, a.columns, b.columns);
  io::MatrixFile errors = blank_result({.name = a.name}, a.columns, b.columns);
  RegressionInfo all;
  std::string deviations;
  with_element_type(a, [&]<class T>(T) {
    const MatrixView<T> matrix = on_device<T>(device, a);
    const MatrixView<T> sides = on_device<T>(device, b);
    RegressionOptions<T> options{.ridge = settings.ridge.value_or(0), .rank_tolerance = settings.rank_tolerance};
    if (!weights.empty()) options.weights.emplace(Vector<double>(device, weights));
    for (Index j = 0; j < b.columns; ++j) {
      RegressionResult<T> one = regress(matrix, sides.column(j), options);
      copy(one.x, host_view<T>(x).column(j));
      copy(one.standard_errors, host_view<double>(errors).column(j));
      deviations += fmt::format(" {}", one.residual_standard_deviation);
      one.residual_norm = std::hypot(one.residual_norm, all.residual_norm);
      one.error_bound = std::max(one.error_bound, all.error_bound);
      all = static_cast<const RegressionInfo&>(one);
    }
  });
  std::vector<io::Delivery> further;
  if (!settings.standard_errors.empty()) {
    further.push_back({errors, settings.standard_errors});
    if (const auto entry = find_entry(errors, is_not_finite)) {
      fmt::print(stderr, "plumbline: warning: the standard error at {} is {}; the fit has {} degrees of freedom\n",
                 position_of(*entry), entry->value.real(), all.degrees_of_freedom);
    }
  }
  const Index rows = a.rows - std::ranges::count(weights, 0);
  return {std::move(x), device,
          fmt::format("{}degrees of freedom: {}\nresidual standard deviation:{}\n{}",
                      describe(all, settings.ridge > 0 ? a.columns : std::min(rows, a.columns)), all.degrees_of_freedom,
                      deviations, standard_error_line(errors)),
          std::move(further)};
}

Outcome fit_files(Device device, std::vector<io::MatrixFile>& inputs, const FitSettings& settings) {
  io::MatrixFile& a = inputs[0];
  io::MatrixFile& b = inputs[1];
  require_same_rows(b, a);
  if (settings.ridge && (!std::isfinite(*settings.ridge) || *settings.ridge < 0)) {
    throw std::invalid_argument(fmt::format("--ridge is {}, but must be finite and at least 0", *settings.ridge));
  }
  const bool has_weights = inputs.size() > 2;
  const std::vector<double> weights = has_weights ? weights_in(std::move(inputs[2]), a) : std::vector<double>();
  require_finite(a, weights);
  require_finite(b, weights);
  if (has_weights || settings.ridge || !settings.standard_errors.empty()) {
    return regress_files(device, a, b, weights, settings);
  }
  return fit(device, a, b, {settings.rank_tolerance});
}

}  // namespace

Command lstsq_command() {
  const auto settings = std::make_shared<FitSettings>();
  return file_command(
      "lstsq", "Find the X of least norm that minimises |B - A X|",
      {{"A", "The matrix, of any shape and rank"},
       {"B", "The right-hand sides, one in each column"},
       {"--weights", "The weight of each row's squared residual; 0 drops the row"}},
      {{"--ridge", &settings->ridge, "Add this times the squared norm of X to what is minimised", "NUMBER"},
       {"--standard-errors", &settings->standard_errors, "Write the standard error of each element of X here", "FILE"},
       {"--rank-tolerance", &settings->rank_tolerance,
        "With rows and columns scaled evenly, singular values of at most this times the largest count as zero",
        "NUMBER"}},
      [settings](Device device, std::vector<io::MatrixFile> inputs) { return fit_files(device, inputs, *settings); });
}

}  // namespace plumbline::cli
