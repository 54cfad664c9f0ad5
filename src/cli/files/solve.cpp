// plumbline solve T B. The library would refuse the same triangles; here the message speaks of files and flags.
#include <fmt/core.h>

#include <plumbline/triangular.hpp>

#include <memory>

#include "cli/commands.hpp"
#include "cli/files/file_command.hpp"

namespace plumbline::cli {
namespace {

struct SolveSettings {
  std::string triangle = "auto";
  bool unit_diagonal = false;
};

Triangle choose_triangle(const io::MatrixFile& t, const std::string& name) {
  if (name != "auto") return name == "lower" ? Triangle::lower : Triangle::upper;
  const auto below = find_entry(t, [](const io::Entry& e) { return e.row > e.column && e.value != 0.0; });
  const auto above = find_entry(t, [](const io::Entry& e) { return e.row < e.column && e.value != 0.0; });
  if (below && above) {
    throw io::FileError(
        fmt::format("{}: the matrix is not triangular: it has non-zeros below the diagonal ({}) and above it ({}). "
                    "Use 'plumbline lstsq' for a full matrix, or --triangle lower|upper to ignore one side",
                    t.name, position_of(*below), position_of(*above)));
  }
  return above ? Triangle::upper : Triangle::lower;
}

void require_square(const io::MatrixFile& t) {
  if (t.rows == t.columns) return;
  throw io::FileError(fmt::format("{}: a triangular matrix is square, but this one is {} x {}; see 'plumbline lstsq'",
                                  t.place(), t.rows, t.columns));
}

void require_pivots(const io::MatrixFile& t) {
  Index next = 0;  // Entries come by columns, so this stops at the first pivot that is zero or not stored.
  for (Index position = 0; position < t.stored(); ++position) {
    const io::Entry entry = t.entry(position);
    if (entry.row == next && entry.column == next && entry.value != 0.0) ++next;
  }
  if (next == t.rows) return;
  throw io::FileError(
      fmt::format("{}: the matrix is singular: its diagonal is zero at {}. If ones are implied there, pass "
                  "--unit-diagonal; 'plumbline lstsq' takes singular matrices",
                  t.name, position_of({next, next, 0})));
}

Outcome solve_files(Device device, io::MatrixFile& t, io::MatrixFile& b, const SolveSettings& settings) {
  require_square(t);
  require_rows(b, t.rows, t);
  const Triangle triangle = choose_triangle(t, settings.triangle);
  if (!settings.unit_diagonal) require_pivots(t);

  io::MatrixFile x;
  with_element_type(t, [&]<class T>(T) {
    const TriangularView<T> matrix{on_device<T>(device, t), triangle,
                                   settings.unit_diagonal ? Diagonal::unit : Diagonal::stored};
    const MatrixView<T> sides = on_device<T>(device, b);
    x = blank_result(b, b.rows, b.columns);
    compute_into<T>(x, device, [&](const MatrixView<T>& out) { solve(matrix, sides, out); });
  });
  return {std::move(x), device, fmt::format("triangle: {}\n", triangle == Triangle::lower ? "lower" : "upper")};
}

}  // namespace

Command solve_command() {
  const auto settings = std::make_shared<SolveSettings>();
  return file_command("solve", "Solve T X = B for a triangular T",
                      {{"T", "The triangular matrix"}, {"B", "The right-hand sides, one in each column"}},
                      {{"--triangle",
                        &settings->triangle,
                        "The side to read; auto finds it from the data",
                        "",
                        {"auto", "lower", "upper"}},
                       {"--unit-diagonal", &settings->unit_diagonal, "Take the diagonal as ones"}},
                      [settings](Device device, std::vector<io::MatrixFile> inputs) {
                        return solve_files(device, inputs[0], inputs[1], *settings);
                      });
}

}  // namespace plumbline::cli
