#include "checker/explain/grid.hpp"

#include <fmt/core.h>

namespace plumbline::explain {
namespace {

/// Rows or columns that fit a terminal. Of more, only the ends are shown.
constexpr Index most_shown = 10;
constexpr Index shown_at_each_end = 4;
constexpr Index gap = -1;

std::vector<Index> shown(Index count) {
  std::vector<Index> positions;
  for (Index i = 0; i < count; ++i) {
    const bool skips = count > most_shown && i == shown_at_each_end;
    positions.push_back(skips ? gap : i);
    if (skips) i = count - shown_at_each_end - 1;
  }
  return positions;
}

}  // namespace

std::string grid(Index rows, Index columns, const CellText& cell, std::string_view indent) {
  const std::vector<Index> down = shown(rows);
  std::vector<std::string> lines(down.size());
  for (const Index j : shown(columns)) {
    std::vector<std::string> texts;
    std::size_t width = 0;
    for (const Index i : down) {
      texts.push_back(i == gap || j == gap ? "..." : cell(i, j));
      width = std::max(width, texts.back().size());
    }
    for (std::size_t i = 0; i < lines.size(); ++i) lines[i] += fmt::format("{:>{}}", texts[i], width + 2);
  }
  std::string text;
  for (const std::string& line : lines) text += fmt::format("{}{}\n", indent, line);
  return text;
}

}  // namespace plumbline::explain
