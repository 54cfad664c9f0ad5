#include "linalg/least_squares/heavy_rows.hpp"

#include "linalg/least_squares/lapack.hpp"

#include <algorithm>

namespace plumbline::detail::lstsq {
namespace {

/// Few enough maxima for the host to look at while the next block is being uploaded.
constexpr Index most_groups = 4096;
/// A row counts as heavy if it would cost the typical row this factor in accuracy.
constexpr double heavy_factor = 0x1p12;

}  // namespace

template <class W> std::optional<SortedRows<W>> find_heavy_rows(Algebra<W> device, In<W> rows, Index columns) {
  if (rows.rows == 0 || columns == 0) return std::nullopt;
  const Algebra<double> real(device.backend());
  const Index groups = std::min(most_groups, rows.rows);
  const Temporary<double> maxima = real.zeros((rows.rows + groups - 1) / groups, groups);
  device->column_maxima(rows.column_range(0, columns).transposed(), maxima.data);
  std::vector<double> of_groups = real.collect(groups, [&](double* found) { real->column_maxima(maxima, found); });
  std::erase(of_groups, 0);
  if (of_groups.empty()) return std::nullopt;
  // Few rows can all be kept, so there the lightest is the measure, and elsewhere the median.
  const auto typical = of_groups.begin() + (groups == rows.rows ? 0 : (std::ssize(of_groups) - 1) / 2);
  std::ranges::nth_element(of_groups, typical);
  const double threshold = heavy_factor * *typical;
  if (std::ranges::max(of_groups) <= threshold) return std::nullopt;

  const std::vector<double> of_rows = maxima.to_host();
  Selection heavy;
  Selection light;
  for (Index i = 0; i < rows.rows; ++i) (of_rows[i] > threshold ? heavy : light).push_back(i);
  const Temporary<W> all = device.to_host(rows);
  return SortedRows<W>{device.from_host(gather_rows<W>(all, heavy)), device.from_host(gather_rows<W>(all, light))};
}

#define PLUMBLINE_INSTANTIATE(W) template std::optional<SortedRows<W>> find_heavy_rows(Algebra<W>, In<W>, Index);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail::lstsq
