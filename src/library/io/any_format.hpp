// A matrix in a file of either format. Every function throws FileError.
#pragma once

#include <string>
#include <vector>

#include "library/io/csv/csv.hpp"
#include "library/io/source.hpp"

namespace plumbline::io {

/// Matrix Market if it has that banner or is named .mtx, else CSV.
[[nodiscard]] MatrixFile read_any(Source& source, const CsvFormat& format);

/// CSV if the name ends in .csv or .csv.gz, else Matrix Market. `path` is as for OutputFile.
void write_any(const MatrixFile& matrix, const std::string& path);

struct Delivery {
  MatrixFile matrix;
  std::string path;
};

/// The same for several. No file is replaced until all are written.
void write_all(const std::vector<Delivery>& deliveries);

}  // namespace plumbline::io
