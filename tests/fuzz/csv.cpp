// Any bytes either are refused with a message that names the file, or give a full table.
#include "library/io/csv/csv.hpp"

#include "fuzz/target.hpp"

namespace plumbline {

void fuzz::run(std::string_view text) {
  for (const io::CsvFormat& format :
       {io::CsvFormat{}, io::CsvFormat{.pairs = io::Pairs::one_number},
        io::CsvFormat{.decimal = ',', .skip_columns = 1}, io::CsvFormat{.separator = ' ', .skip_rows = 1}}) {
    try {
      const io::MatrixFile matrix = io::parse_csv(std::string(text), "input", format);
      require(matrix.rows > 0 && matrix.columns > 0 && matrix.stored() <= 2 * std::ssize(text));
      require(!matrix.is_sparse && std::ssize(matrix.values) == matrix.stored() * matrix.parts());
    } catch (const io::FileError& error) {
      require(std::string_view(error.what()).starts_with("input:"));
    }
  }
}

}  // namespace plumbline
