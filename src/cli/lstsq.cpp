// plumbline lstsq A B
#include <fmt/core.h>

#include <plumbline/least_squares.hpp>

#include <memory>

#include "cli/commands.hpp"
#include "cli/file_command.hpp"

namespace plumbline::cli {
namespace {

void require_finite(const io::MatrixFile& matrix) {
  if (const auto entry = find_entry(matrix, is_not_finite)) {
    throw io::FileError(fmt::format("{}: there is a NaN or Inf at {}, and least squares needs finite numbers",
                                    matrix.name, position_of(*entry)));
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
  return {std::move(x), device,
          fmt::format("route: {}\nrank: {}\ncondition: {:.3g}\nresidual: {}\n", to_string(info.route), info.rank,
                      info.condition, info.residual_norm)};
}

}  // namespace

Command lstsq_command() {
  const auto options = std::make_shared<LeastSquaresOptions>();
  return file_command(
      "lstsq", "Find the X of least norm that minimises |B - A X|",
      {{"A", "The matrix, of any shape and rank"}, {"B", "The right-hand sides, one in each column"}},
      {{"--rank-tolerance", &options->rank_tolerance,
        "With the columns scaled to length 1, singular values of at most this times the largest count as zero",
        "NUMBER"}},
      [options](Device device, std::vector<io::MatrixFile> inputs) {
        return fit(device, inputs[0], inputs[1], *options);
      });
}

}  // namespace plumbline::cli
