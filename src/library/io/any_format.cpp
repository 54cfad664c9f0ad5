#include "library/io/any_format.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "library/io/csv/cell.hpp"
#include "library/io/encoding.hpp"
#include "library/io/matrix_market.hpp"

namespace plumbline::io {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 16U;

bool is_named(std::string_view path, std::string_view extension) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  return csv::in_lower_case(path).ends_with(extension);
}

/// False at the end.
bool append_block(Source& source, std::string& bytes) {
  const std::size_t kept = bytes.size();
  bytes.resize(kept + block_bytes);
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

/// Comments may come before the banner, and a header may start with "% iron".
bool is_matrix_market(std::string_view text, const std::string& name) {
  return csv::in_lower_case(text.substr(0, block_bytes)).find("%matrixmarket") != std::string::npos ||
         is_named(name, ".mtx") || (text.starts_with('%') && !is_named(name, ".csv"));
}

void append_rest(Source& source, std::string& bytes) {
  constexpr double bytes_per_byte = 16;  // "1," becomes two copies, a cell and a value
  do {
    require_memory(bytes_per_byte * std::max(source.stored_bytes, static_cast<double>(bytes.size())),
                   source.name + ": a table of this length");
  } while (append_block(source, bytes));
}

void write_to(OutputFile& file, const MatrixFile& matrix) {
  is_named(file.name(), ".csv") ? write_csv(matrix, file) : write_matrix_market(matrix, file);
  file.finish();
}

}  // namespace

MatrixFile read_any(Source& source, const CsvFormat& format) {
  std::string bytes;
  append_block(source, bytes);
  // Neither Matrix Market that needs no decoding nor a binary file is ever held whole.
  if (!has_wide_characters(bytes)) {
    Rewound whole(bytes, source);
    if (is_matrix_market(bytes, source.name)) return read_matrix_market(whole);
    require_text(bytes, source.name);
  }
  append_rest(source, bytes);
  std::string text = decoded(std::move(bytes), source.name);
  return is_matrix_market(text, source.name) ? parse_matrix_market(text, source.name)
                                             : parse_csv(std::move(text), source.name, format);
}

void write_any(const MatrixFile& matrix, const std::string& path) {
  OutputFile file(path);
  write_to(file, matrix);
  file.commit();
}

void write_all(const std::vector<Delivery>& deliveries) {
  std::deque<OutputFile> files;
  for (const Delivery& delivery : deliveries) {
    const OutputFile& file = files.emplace_back(delivery.path);
    if (std::none_of(files.begin(), files.end() - 1, [&](const auto& other) { return file.clashes_with(other); }))
      continue;
    throw FileError(file.name() + ": two results would go to this file; give each its own");
  }
  for (std::size_t i = 0; i < files.size(); ++i) write_to(files[i], deliveries[i].matrix);
  for (OutputFile& file : files) file.commit();
}

}  // namespace plumbline::io
