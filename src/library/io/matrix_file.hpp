// A matrix as a file holds it, on the host and in double precision.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline::io {

/// A file that cannot be read or written. The message starts "NAME: " or "NAME:LINE: ".
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Entry {
  std::int64_t row = 0;  ///< from zero
  std::int64_t column = 0;
  std::complex<double> value;

  bool operator==(const Entry&) const = default;

  /// A real T takes the real part.
  template <class T> [[nodiscard]] T as() const {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(value.real());
    } else {
      return T(value);
    }
  }
};

/// Empty rows between two rows of numbers.
struct Gap {
  std::int64_t row = 0;   ///< of the matrix, which follows them
  std::int64_t line = 0;  ///< of the first
};

/// Symmetric storage is already unfolded: both triangles are here.
struct MatrixFile {
  std::string name{};
  std::int64_t size_line = 0;  ///< where the file gives the shape
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool is_sparse = false;
  bool is_complex = false;
  std::vector<Entry> entries{};  ///< if sparse: by column, then by row, each position once
  std::vector<double> values{};  ///< if dense: by column; a complex value is two neighbours
  std::string warning{};         ///< "NAME:LINE: ...", if reading lost something or left a doubt

  // Of a CSV file.
  std::string layout{};              ///< where the numbers were found
  char decimal = 0;                  ///< the mark, if any number shows it
  bool has_doubtful_commas = false;  ///< which `warning` then describes
  std::vector<Gap> gaps{};

  [[nodiscard]] int parts() const { return is_complex ? 2 : 1; }
  /// "NAME:LINE", for a message about the shape.
  [[nodiscard]] std::string place() const { return size_line > 0 ? name + ':' + std::to_string(size_line) : name; }

  /// The number of entries, or of elements if dense.
  [[nodiscard]] std::int64_t stored() const { return is_sparse ? std::ssize(entries) : rows * columns; }
  /// Each of those in turn, by column.
  [[nodiscard]] Entry entry(std::int64_t position) const;
};

/// Sorts by column and row, and sums entries at one position in the order that they came in. Returns the first
/// entry, if any, whose real part was rounded in that.
std::optional<Entry> sort_and_sum(std::vector<Entry>& entries);

/// Fills `values` with zeros. Throws FileError about `what`, before allocating, if memory cannot hold them.
void allocate_values(MatrixFile& matrix, std::string_view what);

/// The same matrix with every element stored. Throws FileError, before allocating, if memory cannot hold it.
[[nodiscard]] MatrixFile to_dense(MatrixFile matrix);

/// The same matrix with complex values.
[[nodiscard]] MatrixFile to_complex(MatrixFile matrix);

/// Throws FileError("`what` needs ... GB ...") if this process can never have that many bytes.
void require_memory(double bytes, std::string_view what);

}  // namespace plumbline::io
