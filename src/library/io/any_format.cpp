#include "library/io/any_format.hpp"

#include <utility>

#include "library/io/csv/cell.hpp"
#include "library/io/matrix_market.hpp"

namespace plumbline::io {
namespace {

bool is_named(std::string_view path, std::string_view extension) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  return csv::in_lower_case(path).ends_with(extension);
}

/// False at the end.
bool append_block(Source& source, std::string& bytes) {
  constexpr std::size_t block = std::size_t{1} << 16U;
  const std::size_t kept = bytes.size();
  bytes.resize(kept + block);
  bytes.resize(kept + source.read(std::span(bytes).subspan(kept)));
  return bytes.size() > kept;
}

/// Gives again what was read to find the format, since a pipe cannot be rewound.
class Rewound : public Source {
 public:
  Rewound(std::string_view start, Source& rest) : start_(open_text(start, "")), rest_(rest) {
    name = rest.name;
    most_bytes = rest.most_bytes;
  }

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = start_->read(buffer);
    return count > 0 ? count : rest_.read(buffer);
  }

 private:
  std::unique_ptr<Source> start_;
  Source& rest_;
};

}  // namespace

MatrixFile read_any(Source& source, const CsvFormat& format) {
  std::string bytes;
  append_block(source, bytes);
  // Comments may come before the banner, and a header may start with "% iron".
  if (csv::in_lower_case(bytes).find("%matrixmarket") != std::string::npos || is_named(source.name, ".mtx") ||
      (bytes.starts_with('%') && !is_named(source.name, ".csv"))) {
    Rewound whole(bytes, source);
    return read_matrix_market(whole);
  }
  constexpr double bytes_per_byte = 16;  // at worst "1," becomes two copies, a cell and a value
  while (append_block(source, bytes)) {
    require_memory(bytes_per_byte * static_cast<double>(bytes.size()), source.name + ": a table of this length");
  }
  return parse_csv(std::move(bytes), source.name, format);
}

void write_any(const MatrixFile& matrix, const std::string& path) {
  is_named(path, ".csv") ? write_csv(matrix, path) : write_matrix_market(matrix, path);
}

}  // namespace plumbline::io
