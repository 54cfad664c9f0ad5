// Matrices in Matrix Market and CSV files, gzipped or not. docs/files.md says what is read and what is refused.
//
// A file that cannot be read or written throws ErrorCode::bad_file, with its name and the line.
#pragma once

#include <plumbline/csr.hpp>

#include <filesystem>
#include <optional>

namespace plumbline {

/// For CSV. What is not given is found from the file; where that leaves a doubt, the error names the option to set.
struct CsvOptions {
  std::optional<char> separator{};      ///< ',', ';', '\t' or ' '
  std::optional<char> decimal{};        ///< '.' or ','
  std::optional<Index> skip_rows{};     ///< Lines above the numbers.
  std::optional<Index> skip_columns{};  ///< Columns to their left.
};

namespace detail {
template <class T>
PLUMBLINE_API Dense<T> read_dense(Device device, const std::filesystem::path& path, const CsvOptions& options,
                                  int rank);
template <class T>
PLUMBLINE_API std::vector<Triplet<T>> read_triplets(const std::filesystem::path& path, const CsvOptions& options,
                                                    Index& rows, Index& columns);
template <class T> PLUMBLINE_API void write_dense(const std::filesystem::path& path, const Dense<T>& a);
template <class T>
PLUMBLINE_API void write_triplets(const std::filesystem::path& path, Index rows, Index columns,
                                  const std::vector<Triplet<T>>& triplets);
}  // namespace detail

/// A sparse file is expanded. A complex file needs a complex T, and every finite value must stay finite in T.
template <Scalar T>
[[nodiscard]] Matrix<T> read_matrix(Device device, const std::filesystem::path& path, const CsvOptions& options = {}) {
  return Matrix<T>(detail::read_dense<T>(device, path, options, 2));
}

/// The same for a file of one column or one row.
template <Scalar T>
[[nodiscard]] Vector<T> read_vector(Device device, const std::filesystem::path& path, const CsvOptions& options = {}) {
  return Vector<T>(detail::read_dense<T>(device, path, options, 1));
}

/// Stores the entries that a coordinate file lists, zeros too, or the non-zeros of a dense file.
template <Scalar T>
[[nodiscard]] CsrMatrix<T> read_csr(Device device, const std::filesystem::path& path, const CsvOptions& options = {}) {
  Index rows = 0;
  Index columns = 0;
  const std::vector<Triplet<T>> triplets = detail::read_triplets<T>(path, options, rows, columns);
  return CsrMatrix<T>::from_triplets(device, rows, columns, triplets);
}

/// Writes CSV if the name ends in .csv, else Matrix Market; a further .gz compresses it. Every number reads back to the
/// same bits. A file that exists is replaced only once all is written. Waits for queued work.
template <Scalar T, int Rank> void write_matrix(const std::filesystem::path& path, const Operand<T, Rank>& a) {
  detail::write_dense(path, a.dense());
}

template <Scalar T> void write_matrix(const std::filesystem::path& path, const CsrMatrix<T>& a) {
  detail::write_triplets(path, a.rows(), a.columns(), a.to_triplets());
}

}  // namespace plumbline
