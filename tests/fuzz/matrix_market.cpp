// Any text either is refused with a message that names the file, or gives a matrix that keeps MatrixFile's promises.
#include "library/io/matrix_market.hpp"

#include <utility>

#include "fuzz/target.hpp"

namespace plumbline {

void fuzz::run(std::string_view text) try {
  const io::MatrixFile matrix = io::parse_matrix_market(text, "input");
  require(matrix.is_sparse ? matrix.values.empty() : std::ssize(matrix.values) == matrix.stored() * matrix.parts());
  std::pair<std::int64_t, std::int64_t> previous{-1, -1};
  for (std::int64_t position = 0; position < matrix.stored(); ++position) {
    const auto [row, column, value] = matrix.entry(position);
    require(row >= 0 && row < matrix.rows && column >= 0 && column < matrix.columns);
    require(std::exchange(previous, {column, row}) < std::pair(column, row));
  }
} catch (const io::FileError& error) {
  require(std::string_view(error.what()).starts_with("input:"));
}

}  // namespace plumbline
