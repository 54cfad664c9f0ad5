// What the commands on files share: they read their inputs, compute one matrix and write it.
#pragma once

#include <plumbline/csr.hpp>
#include <plumbline/transpose.hpp>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "library/io/any_format.hpp"

namespace plumbline::cli {

struct Outcome {
  io::MatrixFile result;
  Device device;
  std::string facts;                    ///< lines of "name: value", for standard error
  std::vector<io::Delivery> further{};  ///< results beside the main one
};

struct Input {
  std::string name;  ///< one that starts with dashes is an option, and comes last
  std::string help;
};

/// Gets one matrix for each Input that was given. Either all are complex or none is.
using Computation = std::function<Outcome(Device, std::vector<io::MatrixFile>)>;

/// A command with its inputs as positional arguments, then `options`, --output, --device and --quiet.
Command file_command(std::string name, std::string summary, const std::vector<Input>& inputs,
                     const std::vector<Option>& options, Computation computation);

/// Throws unless `operand` has `rows` rows, which `matrix` asks for.
void require_rows(const io::MatrixFile& operand, Index rows, const io::MatrixFile& matrix);

/// Throws unless each row of `operand` surely belongs to the same row of `matrix`.
void require_same_rows(const io::MatrixFile& operand, const io::MatrixFile& matrix);

/// A dense matrix of zeros with the field of `source`. Throws, naming `source`, if memory cannot hold it.
io::MatrixFile blank_result(const io::MatrixFile& source, Index rows, Index columns);

bool is_not_finite(const io::Entry& entry);

/// Throws for a NaN or Inf. If there are `weights`, a row that has none may hold anything.
void require_finite(const io::MatrixFile& matrix, const std::vector<double>& weights = {});

/// Warns, even under --quiet, if the bound leaves fewer than 3 digits certain.
void warn_of_few_digits(double error_bound);

/// The first stored entry, by columns, that passes the test.
template <class Test> std::optional<io::Entry> find_entry(const io::MatrixFile& matrix, Test test) {
  for (Index position = 0; position < matrix.stored(); ++position) {
    if (const io::Entry entry = matrix.entry(position); test(entry)) return entry;
  }
  return std::nullopt;
}

/// "row 2, column 1", counted from 1 as in the file.
std::string position_of(const io::Entry& entry);

/// Calls action(T{}) with the element type of the matrix.
template <class Action> auto with_element_type(const io::MatrixFile& matrix, Action action) {
  return matrix.is_complex ? action(std::complex<double>{}) : action(double{});
}

template <class T> MatrixView<T> host_view(io::MatrixFile& dense) {
  return view(Device::cpu(), reinterpret_cast<T*>(dense.values.data()), dense.rows, dense.columns, Order::column_major);
}

/// The matrix in the device's memory. The file's matrix becomes dense, and must outlive the view.
template <class T> MatrixView<T> on_device(Device device, io::MatrixFile& matrix) {
  matrix = io::to_dense(std::move(matrix));
  return device.is_gpu() ? Matrix<T>(device, host_view<T>(matrix)).view() : host_view<T>(matrix);
}

template <class T> CsrMatrix<T> to_csr(Device device, const io::MatrixFile& a) {
  std::vector<Triplet<T>> triplets(a.stored());
  for (Index position = 0; position < a.stored(); ++position) {
    const io::Entry entry = a.entry(position);
    triplets[position] = {entry.row, entry.column, entry.as<T>()};
  }
  return CsrMatrix<T>::from_triplets(device, a.rows, a.columns, triplets);
}

/// Calls fill(view) with a matrix on the device, and leaves what it wrote there in `dense`.
template <class T, class Fill> void compute_into(io::MatrixFile& dense, Device device, Fill fill) {
  const MatrixView<T> target =
      device.is_gpu() ? Matrix<T>::uninitialized(device, dense.rows, dense.columns).view() : host_view<T>(dense);
  fill(target);
  device.synchronize();
  if (device.is_gpu()) copy(target, host_view<T>(dense));
}

}  // namespace plumbline::cli
