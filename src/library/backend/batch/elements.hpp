// One member of a SquareBatch, read and written in double precision whatever its element type.
#pragma once

#include "library/backend/batch/numbers.hpp"
#include "library/backend/batch/square.hpp"

namespace plumbline::backend::batch {

template <bool IsComplex> class Elements {
 public:
  using Value = Number<double, IsComplex>;

  PLUMBLINE_PORTABLE Elements(const SquareBatch& batch, Index member) : batch_(batch), member_(member) {}

  /// What the structure says, where that leaves no choice.
  [[nodiscard]] PLUMBLINE_PORTABLE Value a(Index i, Index j) const {
    if ((batch_.shape == SquareShape::lower && i < j) || (batch_.shape == SquareShape::upper && i > j)) return {};
    return batch_.unit_diagonal && i == j ? number<IsComplex>(1) : read(batch_.a, i, j);
  }
  [[nodiscard]] PLUMBLINE_PORTABLE Value b(Index i, Index j) const { return read(batch_.b, i, j); }

  /// Returns the size of the value as it was rounded.
  // NOLINTNEXTLINE(modernize-use-nodiscard): a NaN's size is of no use.
  PLUMBLINE_PORTABLE SizeBits set_x(Index i, Index j, Value value) const {
    return batch_.single ? write<float>(i, j, value) : write<double>(i, j, value);
  }

  /// Of the element type: the spacing of its numbers at 1, and its least positive number.
  [[nodiscard]] PLUMBLINE_PORTABLE double epsilon() const { return batch_.epsilon(); }
  [[nodiscard]] PLUMBLINE_PORTABLE double least() const { return batch_.single ? 0x1p-149 : 0x1p-1074; }

 private:
  template <class Byte> [[nodiscard]] PLUMBLINE_PORTABLE Index offset(const Members<Byte>& m, Index i, Index j) const {
    return (member_ * m.stride + i * m.first.row_stride + j * m.first.column_stride) * (IsComplex ? 2 : 1);
  }

  [[nodiscard]] PLUMBLINE_PORTABLE Value read(const Members<const std::byte>& from, Index i, Index j) const {
    const auto part = [&](Index index) -> double {
      const void* data = from.first.data;
      return batch_.single ? static_cast<const float*>(data)[index] : static_cast<const double*>(data)[index];
    };
    const Index place = offset(from, i, j);
    const double im = IsComplex ? part(place + 1) : 0;
    return number<IsComplex>(part(place), from.first.conjugated ? -im : im);
  }

  template <class Part> [[nodiscard]] PLUMBLINE_PORTABLE SizeBits write(Index i, Index j, Value value) const {
    Part* parts = reinterpret_cast<Part*>(batch_.x.first.data) + offset(batch_.x, i, j);
    const auto re = static_cast<Part>(real_of(value));
    const auto im = static_cast<Part>(imaginary_of(value));
    parts[0] = re;
    if (IsComplex) parts[1] = im;
    return size_bits(number<IsComplex>(re, im));
  }

  const SquareBatch& batch_;
  Index member_;
};

}  // namespace plumbline::backend::batch
