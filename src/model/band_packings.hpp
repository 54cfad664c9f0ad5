// The ways in which people lay out a band matrix.
#pragma once

#include <array>
#include <string_view>

#include "model/footprint.hpp"

namespace plumbline::model {

struct Band {
  Index rows;
  Index columns;
  Index lower;
  Index upper;
  Index leading;

  [[nodiscard]] Index diagonals() const { return lower + upper + 1; }
  /// Cells on the diagonal where i - j = d.
  [[nodiscard]] Index length(Index d) const {
    return d >= 0 ? std::min(rows - d, columns) : std::min(rows, columns + d);
  }
};

inline Band band_of(const Footprint& cells, Index leading) {
  return {cells.rows, cells.columns, std::max<Index>(0, cells.lower), std::max<Index>(0, cells.upper), leading};
}

struct Packing {
  std::string_view description;
  std::string_view formula;
  Index (*index)(const Band& b, Index i, Index j);
  bool by_diagonals = false;  ///< Each diagonal is contiguous.
};

// clang-format off
inline constexpr Packing lapack_packing{
    "", "", [](const Band& b, Index i, Index j) { return b.upper + i - j + j * b.leading; }};
inline constexpr std::array<Packing, 13> other_packings{{
    {"packed by diagonals", "(ku + i - j) * n + j",
     [](const Band& b, Index i, Index j) { return (b.upper + i - j) * b.columns + j; }, true},
    {"packed by diagonals", "(ku + i - j) * m + i",
     [](const Band& b, Index i, Index j) { return (b.upper + i - j) * b.rows + i; }, true},
    {"packed by diagonals", "(ku + i - j) * n + min(i, j)",
     [](const Band& b, Index i, Index j) { return (b.upper + i - j) * b.columns + std::min(i, j); }, true},
    {"packed by diagonals, the lowest first", "(kl + j - i) * n + j",
     [](const Band& b, Index i, Index j) { return (b.lower + j - i) * b.columns + j; }, true},
    {"packed by diagonals, the lowest first", "(kl + j - i) * m + i",
     [](const Band& b, Index i, Index j) { return (b.lower + j - i) * b.rows + i; }, true},
    {"packed by diagonals, the lowest first", "(kl + j - i) * n + min(i, j)",
     [](const Band& b, Index i, Index j) { return (b.lower + j - i) * b.columns + std::min(i, j); }, true},
    {"packed by rows", "kl + j - i + i * lda",
     [](const Band& b, Index i, Index j) { return b.lower + j - i + i * b.leading; }},
    {"like a dense matrix", "i + j * lda", [](const Band& b, Index i, Index j) { return i + j * b.leading; }},
    {"like a dense matrix", "i + j * m", [](const Band& b, Index i, Index j) { return i + j * b.rows; }},
    {"packed with its diagonals aligned to the wrong end", "ku + i - j + i * lda",
     [](const Band& b, Index i, Index j) { return b.upper + i - j + i * b.leading; }},
    {"packed with every diagonal starting in column 0", "ku + i - j + min(i, j) * lda",
     [](const Band& b, Index i, Index j) { return b.upper + i - j + std::min(i, j) * b.leading; }},
    {"packed with every diagonal ending in the last column", "ku + i - j + max(i, j) * lda",
     [](const Band& b, Index i, Index j) { return b.upper + i - j + std::max(i, j) * b.leading; }},
    {"packed for gbtrf, with kl spare rows on top", "kl + ku + i - j + j * lda",
     [](const Band& b, Index i, Index j) { return b.lower + b.upper + i - j + j * b.leading; }},
}};
// clang-format on

}  // namespace plumbline::model
