// Files in the API: library/io's matrices of doubles become arrays of the caller's type, and its errors the library's.
#include <plumbline/files.hpp>

#include "library/backend/scalar.hpp"
#include "library/io/any_format.hpp"
#include "library/operations/checks.hpp"

#include <cmath>

namespace plumbline::detail {
namespace {

void require_mark(const Checks& checks, const char* name, std::optional<char> mark, std::string_view allowed,
                  const char* choices) {
  if (!mark || allowed.find(*mark) != std::string_view::npos) return;
  checks.fail(ErrorCode::invalid_argument, "{} is '{}', but must be {}", name, *mark, choices);
}

/// What the element type asks of a file.
struct Wanted {
  bool is_complex;
  bool is_single;
};

template <class T>
constexpr Wanted wanted_by{!std::is_floating_point_v<T>, std::is_same_v<decltype(std::abs(T{})), float>};

void require_fit(const io::MatrixFile& file, Wanted wanted) {
  if (file.is_complex && !wanted.is_complex) {
    throw io::FileError(file.name + ": the numbers are complex, but the element type is real; read it as std::complex");
  }
  for (Index position = 0; wanted.is_single && position < file.stored(); ++position) {
    const auto [row, column, value] = file.entry(position);
    for (const double part : {value.real(), value.imag()}) {
      constexpr double rounds_to_infinity = 0x1.ffffffp127;
      if (!std::isfinite(part) || std::abs(part) < rounds_to_infinity) continue;
      throw io::FileError(fmt::format("{}: {} at row {}, column {} (counted from 1) overflows float; read it as double",
                                      file.name, part, row + 1, column + 1));
    }
  }
}

enum class Form { vector, matrix, as_stored };

io::MatrixFile read_file(const Checks& checks, const std::filesystem::path& path, const CsvOptions& options,
                         Wanted wanted, Form form) try {
  require_mark(checks, "separator", options.separator, ",;\t ", R"(',', ';', '\t' or ' ')");
  require_mark(checks, "decimal", options.decimal, ".,", "'.' or ','");
  checks.not_negative("skip_rows", options.skip_rows.value_or(0));
  checks.not_negative("skip_columns", options.skip_columns.value_or(0));
  io::MatrixFile file =
      io::read_any(*io::open_file(path, io::ShowProgress::no),
                   {options.separator, options.decimal, options.skip_rows, options.skip_columns,
                    form == Form::vector ? io::Pairs::doubtful : io::Pairs::two_numbers, /*set_by_flags=*/false});
  if (form == Form::vector && file.has_doubtful_commas) throw io::FileError(file.warning);
  if (form == Form::vector && file.rows != 1 && file.columns != 1) {
    checks.fail(ErrorCode::shape_mismatch,
                "{}: this is {} x {}, but a vector has one column or one row; call read_matrix", file.place(),
                file.rows, file.columns);
  }
  require_fit(file, wanted);
  if (form != Form::as_stored) return io::to_dense(std::move(file));
  io::require_memory(static_cast<double>(file.rows) * sizeof(Index),
                     fmt::format("{}: CSR with {} rows", file.place(), file.rows));
  return file;
} catch (const io::FileError& error) {
  checks.fail(ErrorCode::bad_file, "{}", error.what());
}

void write_file(const std::filesystem::path& path, io::MatrixFile file) try {
  file.name = path;
  io::sort_and_sum(file.entries);
  io::write_any(file, path);
} catch (const io::FileError& error) {
  Checks("write_matrix").fail(ErrorCode::bad_file, "{}", error.what());
}

}  // namespace

template <class T>
Dense<T> read_dense(Device device, const std::filesystem::path& path, const CsvOptions& options, int rank) {
  const io::MatrixFile file = read_file(Checks(rank == 1 ? "read_vector" : "read_matrix"), path, options, wanted_by<T>,
                                        rank == 1 ? Form::vector : Form::matrix);
  std::vector<T> values(file.stored());
  for (Index position = 0; position < file.stored(); ++position) values[position] = file.entry(position).as<T>();
  return from_host<T>(device, rank == 1 ? file.stored() : file.rows, rank == 1 ? 1 : file.columns, values,
                      Order::column_major);
}

template <class T>
std::vector<Triplet<T>> read_triplets(const std::filesystem::path& path, const CsvOptions& options, Index& rows,
                                      Index& columns) {
  const io::MatrixFile file = read_file(Checks("read_csr"), path, options, wanted_by<T>, Form::as_stored);
  rows = file.rows;
  columns = file.columns;
  std::vector<Triplet<T>> triplets;
  for (Index position = 0; position < file.stored(); ++position) {
    const io::Entry entry = file.entry(position);
    if (file.is_sparse || entry.value != 0.0) triplets.push_back({entry.row, entry.column, entry.as<T>()});
  }
  return triplets;
}

// A float is written as the double that it equals, so it reads back exactly as either.
template <class T> void write_dense(const std::filesystem::path& path, const Dense<T>& a) {
  Checks("write_matrix").written({"a", a});
  const std::vector<T> values = to_host(a, Order::column_major);
  io::MatrixFile file{.rows = a.rows, .columns = a.columns, .is_complex = wanted_by<T>.is_complex};
  const auto* parts = reinterpret_cast<const decltype(std::abs(T{}))*>(values.data());
  file.values.assign(parts, parts + values.size() * file.parts());
  write_file(path, std::move(file));
}

template <class T>
void write_triplets(const std::filesystem::path& path, Index rows, Index columns,
                    const std::vector<Triplet<T>>& triplets) {
  io::MatrixFile file{.rows = rows, .columns = columns, .is_sparse = true, .is_complex = wanted_by<T>.is_complex};
  file.entries.resize(triplets.size());
  for (std::size_t i = 0; i < triplets.size(); ++i) {
    file.entries[i] = {triplets[i].row, triplets[i].column, std::complex<double>(triplets[i].value)};
  }
  write_file(path, std::move(file));
}

#define PLUMBLINE_INSTANTIATE(T)                                                                                   \
  template Dense<T> read_dense(Device, const std::filesystem::path&, const CsvOptions&, int);                      \
  template std::vector<Triplet<T>> read_triplets(const std::filesystem::path&, const CsvOptions&, Index&, Index&); \
  template void write_dense(const std::filesystem::path&, const Dense<T>&);                                        \
  template void write_triplets(const std::filesystem::path&, Index, Index, const std::vector<Triplet<T>>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
