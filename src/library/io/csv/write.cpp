#include <fmt/core.h>

#include <cmath>

#include "library/io/csv/csv.hpp"
#include "library/io/output_file.hpp"

namespace plumbline::io {
namespace {

/// A whole number gets ".0", so that no row can be taken for a header, nor a separator for a decimal comma.
void append(std::string& line, double value) {
  const std::string digits = fmt::format("{}", value);
  line += digits;
  if (digits.find_first_not_of("-0123456789") == std::string::npos) line += ".0";
}

}  // namespace

void write_csv(const MatrixFile& matrix, OutputFile& file) {
  if (matrix.rows == 0 || matrix.columns == 0) {
    throw FileError(fmt::format("{}: CSV cannot hold the shape of a {} x {} matrix; name a .mtx file", file.name(),
                                matrix.rows, matrix.columns));
  }
  if (matrix.is_sparse) {
    write_csv(to_dense(matrix), file);
    return;
  }
  std::string line;
  for (std::int64_t row = 0; row < matrix.rows; ++row, line.clear()) {
    for (std::int64_t column = 0; column < matrix.columns; ++column) {
      const std::complex<double> value = matrix.entry(row + column * matrix.rows).value;
      append(line, value.real());
      if (matrix.is_complex) {
        if (!std::signbit(value.imag())) line += '+';
        append(line, value.imag());
        line += 'j';
      }
      line += column + 1 < matrix.columns ? ',' : '\n';
    }
    file.write(line);
  }
}

}  // namespace plumbline::io
