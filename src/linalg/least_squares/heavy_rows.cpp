#include "linalg/least_squares/heavy_rows.hpp"

#include "linalg/least_squares/lapack.hpp"
#include "linalg/least_squares/range.hpp"

#include <algorithm>

namespace plumbline::detail::lstsq {
namespace {

/// Few enough rows for the host to look at while the next block is being uploaded.
constexpr Index most_sampled = 256;
/// A row counts as heavy if it would cost the typical element of a column this factor in accuracy.
constexpr double heavy_factor = 0x1p16;

/// For each column, the magnitude above which an element is heavy.
template <class W> std::vector<double> thresholds(Algebra<W> device, In<W> a) {
  // The step is odd, since the pattern of the rows often has a period that is a power of two.
  const Index step = a.rows <= most_sampled ? 1 : (a.rows / most_sampled) | 1;
  const Temporary<W> sample = device.to_host({a.data, (a.rows + step - 1) / step, a.columns, step, a.column_stride});
  std::vector<double> limits(a.columns, infinity);
  std::vector<double> magnitudes;
  for (Index j = 0; j < a.columns; ++j) {
    magnitudes.clear();
    for (Index i = 0; i < sample.rows; ++i)
      if (sample(i, j) != W{}) magnitudes.push_back(magnitude(sample(i, j)));
    if (magnitudes.empty()) continue;
    // Few rows can all be kept, so there the lightest is the measure, and elsewhere the median.
    const auto typical = magnitudes.begin() + (step == 1 ? 0 : (std::ssize(magnitudes) - 1) / 2);
    std::ranges::nth_element(magnitudes, typical);
    limits[j] = heavy_factor * *typical;
  }
  return limits;
}

}  // namespace

template <class W> std::optional<SortedRows<W>> find_heavy_rows(Algebra<W> device, In<W> rows, Index columns) {
  if (rows.rows == 0 || columns == 0) return std::nullopt;
  const In<W> a = rows.column_range(0, columns);
  const std::vector<double> limits = thresholds(device, a);
  if (std::ranges::equal(Coefficients<W>(device.backend(), a).column_maxima(), limits, std::less_equal()))
    return std::nullopt;

  const Temporary<W> all = device.to_host(rows);
  std::vector<bool> is_heavy(rows.rows);
  for (Index j = 0; j < columns; ++j)
    for (Index i = 0; i < rows.rows; ++i)
      if (magnitude(all(i, j)) > limits[j]) is_heavy[i] = true;
  Selection heavy;
  Selection light;
  for (Index i = 0; i < rows.rows; ++i) (is_heavy[i] ? heavy : light).push_back(i);
  // If every row is heavy somewhere, a row of zeros stands for the light ones.
  return SortedRows<W>{device.from_host(gather_rows<W>(all, heavy)),
                       light.empty() ? device.zeros(1, rows.columns) : device.from_host(gather_rows<W>(all, light))};
}

#define PLUMBLINE_INSTANTIATE(W) template std::optional<SortedRows<W>> find_heavy_rows(Algebra<W>, In<W>, Index);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
