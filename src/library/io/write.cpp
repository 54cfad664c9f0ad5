#include <fmt/core.h>

#include <array>
#include <charconv>

#include "library/io/matrix_market.hpp"
#include "library/io/output_file.hpp"

namespace plumbline::io {
namespace {

template <class... Numbers> void write_line(OutputFile& file, Numbers... numbers) {
  constexpr std::size_t longest_number = 32;
  std::array<char, longest_number * sizeof...(Numbers)> line{};
  char* end = line.data();
  ((end = std::to_chars(end, end + longest_number - 1, numbers).ptr, *end++ = ' '), ...);
  end[-1] = '\n';
  file.write({line.data(), end});
}

void write_entries(OutputFile& file, const MatrixFile& matrix) {
  write_line(file, matrix.rows, matrix.columns, matrix.entries.size());
  for (const auto& [row, column, value] : matrix.entries) {
    if (matrix.is_complex) {
      write_line(file, row + 1, column + 1, value.real(), value.imag());
    } else {
      write_line(file, row + 1, column + 1, value.real());
    }
  }
}

void write_values(OutputFile& file, const MatrixFile& matrix) {
  write_line(file, matrix.rows, matrix.columns);
  for (std::size_t i = 0; i < matrix.values.size(); i += matrix.parts()) {
    if (matrix.is_complex) {
      write_line(file, matrix.values[i], matrix.values[i + 1]);
    } else {
      write_line(file, matrix.values[i]);
    }
  }
}

}  // namespace

void write_matrix_market(const MatrixFile& matrix, OutputFile& file) {
  file.write(fmt::format("%%MatrixMarket matrix {} {} general\n", matrix.is_sparse ? "coordinate" : "array",
                         matrix.is_complex ? "complex" : "real"));
  matrix.is_sparse ? write_entries(file, matrix) : write_values(file, matrix);
}

}  // namespace plumbline::io
