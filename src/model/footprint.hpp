// The exact set of elements that an operand touches.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace plumbline::model {

using Index = std::int64_t;
using Address = std::uintptr_t;

/// The bytes [begin, end).
struct ByteRange {
  Address begin = 0;
  Address end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] Address size() const { return end - begin; }
  [[nodiscard]] bool intersects(ByteRange other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
  [[nodiscard]] bool contains(ByteRange other) const { return begin <= other.begin && other.end <= end; }
  bool operator==(const ByteRange&) const = default;
};

struct Position {
  Index row = 0;
  Index column = 0;
  Index batch = 0;
};

/// Vectors, general, triangular, band and packed matrices and strided batches are all one shape: the cells (i, j) of
/// a rows x columns matrix with -upper <= i - j <= lower. Strides count elements and may have any sign.
struct Footprint {
  static constexpr Index all_diagonals = Index{1} << 60;

  Address address = 0;  ///< Of cell (0, 0).
  Index element_bytes = 1;
  Index rows = 0;
  Index columns = 1;
  Index row_stride = 1;
  Index column_stride = 0;
  Index lower = all_diagonals;  ///< Diagonals below the main one; -1 leaves the main one out too.
  Index upper = all_diagonals;
  Index stride_growth = 0;  ///< Added to column_stride after each column: +1 or -1 in packed storage.
  Index batches = 1;
  Index batch_stride = 0;

  [[nodiscard]] Index first_row(Index column) const { return std::max<Index>(0, column - upper); }
  [[nodiscard]] Index end_row(Index column) const { return std::min(rows, column + lower + 1); }
  [[nodiscard]] Index first_column() const { return std::max<Index>(0, -lower); }
  [[nodiscard]] Index end_column() const { return std::min(columns, std::min(rows, all_diagonals) + upper); }
  [[nodiscard]] bool has(Index row, Index column) const {
    return column >= 0 && column < columns && row >= first_row(column) && row < end_row(column);
  }
  [[nodiscard]] bool empty() const {
    return rows <= 0 || batches <= 0 || lower + upper < 0 || first_column() >= end_column();
  }
  /// Elements from `address` to a cell.
  [[nodiscard]] Index offset(Index row, Index column, Index batch = 0) const {
    return row * row_stride + column * column_stride + stride_growth * (column * (column - 1) / 2) +
           batch * batch_stride;
  }
  [[nodiscard]] Address at(Index row, Index column, Index batch = 0) const {
    return address + static_cast<Address>(offset(row, column, batch) * element_bytes);
  }
  /// From the lowest byte touched to just past the highest; it saturates where absurd sizes would wrap around.
  [[nodiscard]] ByteRange range() const;
  /// One matrix of the batch.
  [[nodiscard]] Footprint member(Index batch) const;
  bool operator==(const Footprint&) const = default;
};

/// `data` is the address of cell (0, 0).
inline Footprint dense(const void* data, Index element_bytes, Index rows, Index columns, Index row_stride,
                       Index column_stride) {
  return {reinterpret_cast<Address>(data), element_bytes, rows, columns, row_stride, column_stride};
}

inline Footprint bytes(const void* data, Index count) { return dense(data, 1, count, 1, 1, 0); }

/// A BLAS vector: `data` is its lowest address, and a negative increment walks down from the far end.
Footprint strided(const void* data, Index element_bytes, Index count, Index increment);

/// LAPACK band storage: cell (i, j) is data[upper + i - j + j * leading_dimension]. The corners are left out.
Footprint band(const void* data, Index element_bytes, Index rows, Index columns, Index lower, Index upper,
               Index leading_dimension);

/// LAPACK packed storage of one triangle.
Footprint packed(const void* data, Index element_bytes, Index order, bool is_lower);

/// Keeps one triangle of `matrix`.
Footprint triangle(Footprint matrix, bool is_lower, bool with_diagonal = true);

/// Bytes that have every remainder modulo `period` that a byte of `a` has: its range, without the strides that are
/// multiples of the period.
ByteRange folded(const Footprint& a, Index period);

/// The address of a byte that both touch, if there is one. Exact, and allocates nothing. Constant time for disjoint
/// ranges and for disjoint blocks of one matrix; otherwise linear in the columns, for all usual layouts.
std::optional<Address> shared_byte(const Footprint& a, const Footprint& b);

inline bool overlap(const Footprint& a, const Footprint& b) { return shared_byte(a, b).has_value(); }

/// Whether two cells of `a` share an address, as with a zero stride or a leading dimension below the row count.
bool overlaps_itself(const Footprint& a);

/// The cell that covers the byte at `address`, if there is one.
std::optional<Position> locate(const Footprint& a, Address address);

}  // namespace plumbline::model
