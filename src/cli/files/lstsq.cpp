// plumbline lstsq A B
#include <fmt/core.h>

#include <plumbline/least_squares.hpp>

#include <memory>

#include "cli/commands.hpp"
#include "cli/files/file_command.hpp"

namespace plumbline::cli {
namespace {

void require_finite(const io::MatrixFile& matrix) {
  if (const auto entry = find_entry(matrix, is_not_finite)) {
    throw io::FileError(fmt::format("{}: there is a NaN or Inf at {}, and least squares needs finite numbers",
                                    matrix.name, position_of(*entry)));
  }
}

/// Warns, even under --quiet, of a solution that is not the only one or has few certain digits.
void warn_of_doubts(const LeastSquaresInfo& info, Index full_rank) {
  constexpr double three_digits = 1e-3;
  if (info.rank < full_rank) {
    fmt::print(stderr,
               "plumbline: warning: the rank was cut to {} of {} (the condition of the whole is {:.3g}), so other "
               "solutions fit as well, and this is the shortest\n",
               info.rank, full_rank, info.uncut_condition);
  }
  if (info.error_bound > three_digits) {
    fmt::print(stderr,
               "plumbline: warning: fewer than 3 digits of the solution are certain (the error bound is {:.2g})\n",
               info.error_bound);
  }
}

Outcome fit(Device device, io::MatrixFile& a, io::MatrixFile& b, const LeastSquaresOptions& options) {
  require_rows(b, a.rows, a);
  require_finite(a);
  require_finite(b);

  io::MatrixFile x;
  LeastSquaresInfo info;
  with_element_type(a, [&]<class T>(T) {
    const MatrixView<T> matrix = on_device<T>(device, a);
    const MatrixView<T> sides = on_device<T>(device, b);
    x = blank_result(a, a.columns, b.columns);
    compute_into<T>(x, device, [&](const MatrixView<T>& out) { info = least_squares(matrix, sides, out, options); });
  });
  warn_of_doubts(info, std::min(a.rows, a.columns));
  // The bound is printed in full, since rounding could make it too small.
  return {
      std::move(x), device,
      fmt::format("route: {}\nrank: {}\ncondition: {:.3g}\nuncut condition: {:.3g}\nresidual: {}\nerror bound: {}\n",
                  to_string(info.route), info.rank, info.condition, info.uncut_condition, info.residual_norm,
                  info.error_bound)};
}

}  // namespace

Command lstsq_command() {
  const auto options = std::make_shared<LeastSquaresOptions>();
  return file_command(
      "lstsq", "Find the X of least norm that minimises |B - A X|",
      {{"A", "The matrix, of any shape and rank"}, {"B", "The right-hand sides, one in each column"}},
      {{"--rank-tolerance", &options->rank_tolerance,
        "With rows and columns scaled evenly, singular values of at most this times the largest count as zero",
        "NUMBER"}},
      [options](Device device, std::vector<io::MatrixFile> inputs) {
        return fit(device, inputs[0], inputs[1], *options);
      });
}

}  // namespace plumbline::cli
