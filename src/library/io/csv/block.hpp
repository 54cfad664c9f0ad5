// Where in a sheet the numbers lie, among titles, headers, labels and empty columns.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "library/io/csv/sheet.hpp"

namespace plumbline::io::csv {

struct Block {
  std::span<const Row> rows;  ///< never none
  std::size_t first_column = 0;
  std::size_t end_column = 0;          ///< beyond the first
  std::vector<std::size_t> columns{};  ///< those from the first to the end that hold numbers; never none
  std::string warning{};               ///< about the others
};

/// Leaves out only what cannot be data, and refuses what may or may not be.
[[nodiscard]] Block find_block(const Sheet& sheet);

}  // namespace plumbline::io::csv
