// Where a parser's bytes come from.
#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace plumbline::io {

class Source {
 public:
  virtual ~Source() = default;

  /// Fills the front of `buffer`, and returns how many bytes that was; 0 at the end.
  virtual std::size_t read(std::span<char> buffer) = 0;

  std::string name;
  double most_bytes = std::numeric_limits<double>::infinity();  ///< a bound on all that read() will give
  double stored_bytes = 0;                                      ///< the length on disk; 0 for a pipe
};

enum class ShowProgress { no, on_a_terminal };

/// A file, gzipped or not; "-" is standard input. A long read may show its progress on stderr.
[[nodiscard]] std::unique_ptr<Source> open_file(const std::string& path,
                                                ShowProgress show = ShowProgress::on_a_terminal);

/// `text` must outlive the result.
[[nodiscard]] std::unique_ptr<Source> open_text(std::string_view text, std::string name);

}  // namespace plumbline::io
