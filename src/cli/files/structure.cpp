#include "cli/files/structure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/files/file_command.hpp"

namespace plumbline::cli {
namespace {

std::complex<double> element_at(const io::MatrixFile& a, Index row, Index column) {
  if (!a.is_sparse) return a.entry(row + column * a.rows).value;
  const auto found = std::ranges::lower_bound(a.entries, std::pair(column, row), {},
                                              [](const io::Entry& e) { return std::pair(e.column, e.row); });
  return found != a.entries.end() && found->row == row && found->column == column ? found->value : 0;
}

}  // namespace

Bandwidths bandwidths_of(const io::MatrixFile& a) {
  Bandwidths band;
  for (Index position = 0; position < a.stored(); ++position) {
    const auto [row, column, value] = a.entry(position);
    if (value != 0.0) band = {std::max(band.lower, row - column), std::max(band.upper, column - row)};
  }
  return band;
}

bool may_be_positive_definite(const io::MatrixFile& a) {
  for (Index i = 0; i < a.rows; ++i) {
    if (element_at(a, i, i).real() <= 0) return false;
  }
  return !find_entry(a, [&](const io::Entry& e) { return e.value != std::conj(element_at(a, e.column, e.row)); });
}

void require_no_empty_line(const io::MatrixFile& a) {
  // With k entries, one of the first k + 1 lines is empty, however many there are.
  const Index lines = std::min(a.rows, a.stored() + 1);
  for (const bool by_rows : {true, false}) {
    std::vector<bool> filled(lines);
    for (Index position = 0; position < a.stored(); ++position) {
      const auto [row, column, value] = a.entry(position);
      if (const Index line = by_rows ? row : column; line < lines && value != 0.0) filled[line] = true;
    }
    const auto empty = std::find(filled.cbegin(), filled.cend(), false);  // NOLINT(modernize-use-ranges)
    if (empty == filled.cend()) continue;
    throw io::FileError(
        fmt::format("{}: the matrix is singular: {} {} is all zeros; 'plumbline lstsq' takes singular matrices", a.name,
                    by_rows ? "row" : "column", empty - filled.cbegin() + 1));
  }
}

void require_pivots(const io::MatrixFile& t) {
  for (Index i = 0; i < t.rows; ++i) {
    if (element_at(t, i, i) != 0.0) continue;
    throw io::FileError(
        fmt::format("{}: the matrix is singular: its diagonal is zero at {}. If ones are implied there, pass "
                    "--unit-diagonal; 'plumbline lstsq' takes singular matrices",
                    t.name, position_of({i, i, 0})));
  }
}

void keep_triangle(io::MatrixFile& t, bool upper, bool unit_diagonal) {
  const auto is_replaced = [&](const io::Entry& e) {
    return e.row == e.column ? unit_diagonal : (e.row < e.column) != upper;
  };
  if (t.is_sparse) {
    std::erase_if(t.entries, is_replaced);
    if (!unit_diagonal) return;
    io::require_memory(static_cast<double>(t.rows) * sizeof(io::Entry), t.place() + ": the diagonal");
    for (Index i = 0; i < t.rows; ++i) t.entries.push_back({i, i, 1});
    io::sort_and_sum(t.entries);
    return;
  }
  for (Index position = 0; position < t.stored(); ++position) {
    const io::Entry entry = t.entry(position);
    if (!is_replaced(entry)) continue;
    std::fill_n(&t.values[position * t.parts()], t.parts(), 0);
    if (entry.row == entry.column) t.values[position * t.parts()] = 1;
  }
}

}  // namespace plumbline::cli
