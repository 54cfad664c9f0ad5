// Band matrices. Every one is held as LAPACK's band array, of itself or of its transpose.
#include "library/backend/band.hpp"
#include "library/backend/elementwise.hpp"
#include "library/operations/band_solve/entry.hpp"
#include "library/operations/diagonals.hpp"
#include "library/operations/product.hpp"

#include <plumbline/band.hpp>

#include <set>

namespace plumbline {
namespace detail {
namespace {

/// Leaves out diagonals that the matrix does not have.
Bandwidths within(Bandwidths band, Index rows, Index columns) {
  return {std::min(band.lower, std::max<Index>(rows - 1, 0)), std::min(band.upper, std::max<Index>(columns - 1, 0))};
}

void check_shape(const Checks& checks, Index rows, Index columns, Bandwidths band) {
  checks.not_negative("rows", rows);
  checks.not_negative("columns", columns);
  checks.not_negative("bandwidths.lower", band.lower);
  checks.not_negative("bandwidths.upper", band.upper);
}

/// The band array as a matrix of which only the band exists.
template <class T> Out<T> elements(const Dense<T>& packed, Index rows, Bandwidths band) {
  return {packed.data + band.upper, rows, packed.columns, 1, packed.column_stride - 1, strided(packed).conjugated};
}

template <class T> Argument band_argument(const char* name, const Dense<T>& packed, Index rows, Bandwidths band) {
  return {name, packed.device,
          model::band(packed.data, sizeof(T), rows, packed.columns, band.lower, band.upper, packed.column_stride),
          packed.storage.get()};
}

template <class T> void copy_band(Backend& backend, Bandwidths band, In<T> source, Out<T> target) {
  band = within(band, source.rows, source.columns);
  for (Index offset = -band.lower; offset <= band.upper; ++offset)
    assign(backend, diagonal(target, offset), diagonal(source, offset));
}

template <class T> Dense<T> pack(const Dense<T>& dense, Bandwidths band) {
  Dense<T> packed = zeros<T>(dense.device, band.lower + band.upper + 1, dense.columns, Order::column_major);
  if (!strided(dense).empty())
    copy_band<T>(dense.device.backend(), band, strided(dense), elements(packed, dense.rows, band));
  return packed;
}

template <class T>
Bandwidths check_diagonals(Index rows, Index columns, const std::vector<BandDiagonal<T>>& diagonals) {
  constexpr Checks checks("BandMatrix::from_diagonals");
  check_shape(checks, rows, columns, {});
  Bandwidths band;
  std::set<Index> seen;
  for (const auto& [offset, values] : diagonals) {
    if (offset != 0 && (offset <= -rows || offset >= columns))
      checks.fail(ErrorCode::invalid_argument,
                  "offset {} lies outside a {} x {} matrix, whose offsets run from {} to {}", offset, rows, columns,
                  1 - rows, columns - 1);
    if (!seen.insert(offset).second)
      checks.fail(ErrorCode::invalid_argument, "offset {} is listed twice; list each diagonal once", offset);
    const Index length = diagonal_length(rows, columns, offset);
    if (std::ssize(values) != length)
      checks.fail(
          ErrorCode::shape_mismatch,
          "the diagonal at offset {} has {} values, but in a {} x {} matrix it has {}; list them without padding",
          offset, values.size(), rows, columns, length);
    band = {std::max(band.lower, -offset), std::max(band.upper, offset)};
  }
  return band;
}

/// The position in memory of the first corner cell that holds data, among `count` columns of the band
/// array from `first` on.
template <class T>
std::optional<Index> first_filled_corner(const Dense<T>& packed, Index rows, Index upper, Index first, Index count) {
  if (count == 0) return std::nullopt;
  const backend::Temporary<T> copy(packed.device.backend(), packed.rows, count);
  assign<T>(packed.device.backend(), copy, strided(packed).column_range(first, count));
  const std::vector<T> cells = copy.to_host();
  for (Index k = 0; k < std::ssize(cells); ++k) {
    const Index column = first + k / packed.rows;
    const Index row = column + k % packed.rows - upper;
    // NaN compares false, as a filler should.
    if ((row < 0 || row >= rows) && std::abs(cells[k]) > 0) return k % packed.rows + column * packed.column_stride;
  }
  return std::nullopt;
}

template <class T> void check_corners(const Checks& checks, const Dense<T>& packed, Index rows, Bandwidths band) {
  checks.addressable({"data", packed}, packed.data, alignof(T));
  const Index head = std::min(band.upper, packed.columns);
  const Index tail = std::clamp(rows - band.lower, head, packed.columns);
  auto position = first_filled_corner(packed, rows, band.upper, 0, head);
  if (!position) position = first_filled_corner(packed, rows, band.upper, tail, packed.columns - tail);
  if (position)
    checks.fail(ErrorCode::invalid_structure,
                "data[{}] is not 0, but stands for no element of the band, so the array seems packed in another way; "
                "check the Order and the bandwidths, pass one diagonal after another to from_diagonals(), or call "
                "view() if the corners are not the matrix's",
                *position);
}

}  // namespace
}  // namespace detail

template <Scalar T> BandMatrix<T> BandMatrix<T>::from_dense(const Operand<T, 2>& dense) {
  detail::Checks("BandMatrix::from_dense").written({"dense", dense.dense()});
  const backend::Reach found = detail::reach(dense.dense());
  const Bandwidths band{found.below, found.above};
  return {detail::pack(dense.dense(), band), dense.rows(), band};
}

template <Scalar T> BandMatrix<T> BandMatrix<T>::from_dense(const Operand<T, 2>& dense, Bandwidths bandwidths) {
  constexpr detail::Checks checks("BandMatrix::from_dense");
  detail::check_shape(checks, dense.rows(), dense.columns(), bandwidths);
  checks.written({"dense", dense.dense()});
  const backend::Reach found = detail::reach(dense.dense());
  if (found.below > bandwidths.lower || found.above > bandwidths.upper)
    checks.fail(ErrorCode::invalid_structure,
                "dense{} is not 0, but lies outside bandwidths {{{}, {}}}; the non-zeros need {{{}, {}}}",
                detail::first_non_zero(dense.dense(), found.below > bandwidths.lower ? -found.below : found.above),
                bandwidths.lower, bandwidths.upper, found.below, found.above);
  const Bandwidths band = detail::within(bandwidths, dense.rows(), dense.columns());
  return {detail::pack(dense.dense(), band), dense.rows(), band};
}

template <Scalar T>
BandMatrix<T> BandMatrix<T>::from_diagonals(Device device, Index rows, Index columns,
                                            const std::vector<BandDiagonal<T>>& diagonals) {
  const Bandwidths band = detail::check_diagonals(rows, columns, diagonals);
  const auto packed = detail::zeros<T>(device, band.lower + band.upper + 1, columns, Order::column_major);
  for (const auto& [offset, values] : diagonals) {
    if (values.empty()) continue;
    const detail::Result<T> line(device.backend(), detail::diagonal(detail::elements(packed, rows, band), offset),
                                 detail::Layout::contiguous);
    device.backend().upload(line.data, values.data(), values.size() * sizeof(T));
    line.commit();
  }
  return {packed, rows, band};
}

template <Scalar T>
BandMatrix<T> BandMatrix<T>::view(Device device, const T* data, Index rows, Index columns, Bandwidths bandwidths,
                                  Order order, Index leading_dimension) {
  constexpr detail::Checks checks("BandMatrix::view");
  detail::check_shape(checks, rows, columns, bandwidths);
  if (leading_dimension <= bandwidths.lower || leading_dimension - bandwidths.lower <= bandwidths.upper)
    checks.fail(ErrorCode::invalid_argument,
                "leading_dimension is {}, but must be at least {} + {} + 1, the band's width", leading_dimension,
                bandwidths.lower, bandwidths.upper);
  if (order == Order::row_major) {
    const Bandwidths mirrored{bandwidths.upper, bandwidths.lower};
    // NOLINTNEXTLINE(readability-suspicious-call-argument): this is the transpose.
    return view(device, data, columns, rows, mirrored, Order::column_major, leading_dimension).flipped(false);
  }
  // A BandMatrix never writes its elements.
  const detail::Dense<T> packed{device,  nullptr, const_cast<T*>(data), bandwidths.lower + bandwidths.upper + 1,
                                columns, 1,       leading_dimension};
  checks.addressable(detail::band_argument("data", packed, rows, bandwidths), data, alignof(T));
  return {packed, rows, bandwidths};
}

template <Scalar T>
BandMatrix<T> BandMatrix<T>::checked_view(Device device, const T* data, Index rows, Index columns,
                                          Bandwidths bandwidths, Order order, Index leading_dimension) {
  const BandMatrix band = view(device, data, rows, columns, bandwidths, order, leading_dimension);
  if (rows > 0 && columns > 0)
    detail::check_corners(detail::Checks("BandMatrix::checked_view"), band.packed_, band.stored_rows_, band.stored_);
  return band;
}

template <Scalar T> Matrix<T> BandMatrix<T>::to_dense() const {
  detail::Checks("to_dense").written({"the band matrix", packed_});
  Matrix<T> dense(device(), rows(), columns());
  if (dense.size() == 0) return dense;
  const backend::Out<T> target = detail::strided(dense.dense());
  detail::copy_band<T>(device().backend(), stored_, detail::elements(packed_, stored_rows_, stored_),
                       transposed_ ? target.transposed() : target);
  return dense;
}

template <Scalar T> BandMatrix<T> BandMatrix<T>::flipped(bool conjugate) const {
  BandMatrix result = *this;
  result.transposed_ = !transposed_;
  result.packed_.conjugated = packed_.conjugated != conjugate;
  return result;
}

template <Scalar T>
void BandMatrix<T>::multiply(const detail::Dense<T>& x, const detail::Dense<T>& y, const Scaling<T>& scaling) const {
  const detail::Argument array = detail::band_argument("A", packed_, stored_rows_, stored_);
  if (!detail::begin_product(rows(), columns(), {array}, x, y, scaling)) return;
  const Bandwidths band = detail::within(stored_, stored_rows_, packed_.columns);
  const backend::Band<T> a{.data = packed_.data + (stored_.upper - band.upper),
                           .rows = stored_rows_,
                           .columns = packed_.columns,
                           .lower = band.lower,
                           .upper = band.upper,
                           .leading_dimension = packed_.column_stride,
                           .transposed = transposed_,
                           .conjugated = detail::strided(packed_).conjugated};
  detail::multiply_columns(x, y, scaling, [&](const T* factor, T* sum) {
    backend::band_product<T>(device().backend(), a, scaling.alpha, factor, scaling.beta, sum);
  });
}

template <Scalar T> SolveInfo BandMatrix<T>::solve(const detail::Dense<T>& b, const detail::Dense<T>& x) const {
  const backend::In<T> stored = detail::elements(packed_, stored_rows_, stored_);
  const Bandwidths band = detail::within(bandwidths(), rows(), columns());
  return detail::band::solve<T>(detail::band_argument("A", packed_, stored_rows_, stored_),
                                {transposed_ ? stored.transposed() : stored, band.lower, band.upper}, b, x);
}

#define PLUMBLINE_INSTANTIATE(T) template class BandMatrix<T>;
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline
