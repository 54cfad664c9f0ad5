// plumbline multiply A X
#include <plumbline/csr.hpp>

#include "cli/commands.hpp"
#include "cli/files/file_command.hpp"

namespace plumbline::cli {
namespace {

Outcome multiply_files(Device device, std::vector<io::MatrixFile> inputs) {
  const io::MatrixFile& a = inputs[0];
  io::MatrixFile& x = inputs[1];
  require_rows(x, a.columns, a);

  io::MatrixFile y = blank_result(a, a.rows, x.columns);
  if (y.stored() > 0) {
    with_element_type(a, [&]<class T>(T) {
      const MatrixView<T> vectors = on_device<T>(device, x);
      compute_into<T>(y, device, [&](const MatrixView<T>& out) { multiply(to_csr<T>(device, a), vectors, out); });
    });
  }
  return {std::move(y), device, "route: csr\n"};
}

}  // namespace

Command multiply_command() {
  return file_command("multiply", "Compute the product A X",
                      {{"A", "The matrix: sparse, banded or dense"}, {"X", "The vectors, one in each column"}}, {},
                      multiply_files);
}

}  // namespace plumbline::cli
