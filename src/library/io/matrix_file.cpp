#include "library/io/matrix_file.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>

namespace plumbline::io {
namespace {

/// The least of the machine's memory, the container's share of it and the process's own limit.
double memory_limit() {
  double limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (double share = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> share) limit = std::min(limit, share);
  if (rlimit own{}; getrlimit(RLIMIT_AS, &own) == 0) limit = std::min(limit, static_cast<double>(own.rlim_cur));
  return limit;
}

}  // namespace

Entry MatrixFile::entry(std::int64_t position) const {
  if (is_sparse) return entries[position];
  return {position % rows, position / rows, {values[position * parts()], is_complex ? values[2 * position + 1] : 0}};
}

void require_memory(double bytes, std::string_view what) {
  static const double limit = memory_limit();
  if (bytes > limit) {
    throw FileError(
        fmt::format("{} needs {:.3g} GB of memory, and there are {:.3g} GB", what, bytes / 1e9, limit / 1e9));
  }
}

std::optional<Entry> sort_and_sum(std::vector<Entry>& entries) {
  const auto position = [](const Entry& entry) { return std::pair(entry.column, entry.row); };
  if (!std::ranges::is_sorted(entries, {}, position)) std::ranges::stable_sort(entries, {}, position);

  std::size_t kept = 0;
  std::optional<Entry> rounded;
  for (const Entry& entry : entries) {
    if (kept > 0 && position(entries[kept - 1]) == position(entry)) {
      const double earlier = entries[kept - 1].value.real();
      const double sum = (entries[kept - 1].value += entry.value).real();
      // Taking the larger term from a rounded sum is exact.
      if (!rounded && (sum - earlier != entry.value.real() || sum - entry.value.real() != earlier)) rounded = entry;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
  return rounded;
}

void allocate_values(MatrixFile& matrix, std::string_view what) {
  const double elements = static_cast<double>(matrix.rows) * static_cast<double>(matrix.columns);
  require_memory(elements * matrix.parts() * sizeof(double),
                 fmt::format("{}, {} x {},", what, matrix.rows, matrix.columns));
  matrix.values.assign(matrix.rows * matrix.columns * matrix.parts(), 0);
}

MatrixFile to_dense(MatrixFile matrix) {
  if (!matrix.is_sparse) return matrix;
  allocate_values(matrix, matrix.place() + ": the matrix in dense form");
  for (const Entry& entry : std::exchange(matrix.entries, {})) {
    const std::int64_t at = (entry.row + entry.column * matrix.rows) * matrix.parts();
    matrix.values[at] = entry.value.real();
    if (matrix.is_complex) matrix.values[at + 1] = entry.value.imag();
  }
  matrix.is_sparse = false;
  return matrix;
}

MatrixFile to_complex(MatrixFile matrix) {
  if (matrix.is_complex) return matrix;
  std::vector<double> pairs(2 * matrix.values.size());
  for (std::size_t i = 0; i < matrix.values.size(); ++i) pairs[2 * i] = matrix.values[i];
  matrix.values = std::move(pairs);
  matrix.is_complex = true;
  return matrix;
}

}  // namespace plumbline::io
