// plumbline transpose A
#include <utility>

#include "cli/commands.hpp"
#include "cli/files/file_command.hpp"

namespace plumbline::cli {
namespace {

/// A list of entries is only relabelled. Unlike CSR, that takes no memory for empty rows, however many there are.
Outcome transpose_entries(io::MatrixFile a) {
  std::swap(a.rows, a.columns);
  for (io::Entry& entry : a.entries) std::swap(entry.row, entry.column);
  io::sort_and_sum(a.entries);
  return {std::move(a), Device::cpu(), "route: sparse\n"};
}

Outcome transpose_file(Device device, std::vector<io::MatrixFile> inputs) {
  io::MatrixFile& a = inputs[0];
  if (a.is_sparse) return transpose_entries(std::move(a));

  io::MatrixFile result = blank_result(a, a.columns, a.rows);
  with_element_type(a, [&]<class T>(T) {
    compute_into<T>(result, device, [&](const MatrixView<T>& out) { transpose(on_device<T>(device, a), out); });
  });
  return {std::move(result), device, "route: dense\n"};
}

}  // namespace

Command transpose_command() {
  return file_command("transpose", "Transpose A, without conjugating; a sparse matrix stays sparse",
                      {{"A", "The matrix"}}, {}, transpose_file);
}

}  // namespace plumbline::cli
