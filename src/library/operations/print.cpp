// Printing as on paper, with the stream's number format.
#include "library/backend/scalar.hpp"
#include "library/operations/checks.hpp"

#include <algorithm>
#include <ostream>
#include <sstream>

namespace plumbline::detail {
namespace {

/// Up to this many rows or columns are printed whole.
constexpr Index most_lines = 12;
/// Beyond that, this many at each end.
constexpr Index corner = 4;

struct Span {
  Index first;
  Index count;
};

std::vector<Span> shown(Index lines) {
  if (lines <= most_lines) return {{0, lines}};
  return {{0, corner}, {lines - corner, corner}};
}

using Table = std::vector<std::vector<std::string>>;

template <class T> std::string to_text(const std::ostream& format, T value) {
  std::ostringstream out;
  out.copyfmt(format);
  out.width(0);
  out << std::real(value);
  if constexpr (backend::is_complex<T>) out << std::showpos << value.imag() << 'i';
  return out.str();
}

template <class T> void append_rows(Table& table, const std::ostream& format, const Dense<T>& source, Span rows) {
  const std::size_t top = table.size();
  table.resize(top + rows.count);
  for (const Span columns : shown(source.columns)) {
    const auto values = to_host(block(source, rows.first, columns.first, rows.count, columns.count), Order::row_major);
    for (Index i = 0; i < rows.count; ++i) {
      if (columns.first > 0) table[top + i].emplace_back("...");
      for (Index j = 0; j < columns.count; ++j)
        table[top + i].push_back(to_text(format, values[i * columns.count + j]));
    }
  }
}

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table)
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], row[j].size());
  std::string text;
  for (const auto& row : table) {
    if (!text.empty()) text += '\n';
    for (std::size_t j = 0; j < row.size(); ++j) text += fmt::format("{:>{}}", row[j], widths[j] + (j > 0 ? 2 : 0));
  }
  return text;
}

}  // namespace

template <class T> void print(std::ostream& out, const Dense<T>& source) {
  if (source.rows == 0 || source.columns == 0) {
    out << fmt::format("(empty, {} x {})", source.rows, source.columns);
    return;
  }
  Checks("print").written({"the source", source});
  Table table;
  for (const Span rows : shown(source.rows)) {
    if (rows.first > 0) table.emplace_back(table.front().size(), "...");
    append_rows(table, out, source, rows);
  }
  out << aligned(table);
}

#define PLUMBLINE_INSTANTIATE(T) template void print(std::ostream&, const Dense<T>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
