// Least squares over MPI: each rank holds some rows, and one reduction of triangular factors joins them. Heavy
// rows, and all those of a small problem, are gathered as they are.
//
// The component is this header alone, so it works with whichever MPI the program is built with. Every function is
// collective, and throws on all ranks or on none.
#pragma once

#include <plumbline/error.hpp>
#include <plumbline/streaming.hpp>
#include <plumbline/transpose.hpp>

#include <mpi.h>

#include <array>
#include <cmath>
#include <exception>
#include <limits>
#include <numeric>
#include <string>

namespace plumbline::mpi {
namespace detail {

inline void check(int status) {
  if (status != MPI_SUCCESS)
    throw Error(ErrorCode::device_failure, "an MPI call failed with code " + std::to_string(status));
}

inline int rank_in(MPI_Comm communicator) {
  int rank = 0;
  check(MPI_Comm_rank(communicator, &rank));
  return rank;
}

template <class Value> void broadcast(MPI_Comm communicator, int root, Value& value) {
  check(MPI_Bcast(&value, sizeof(Value), MPI_BYTE, root, communicator));
}

/// The MPI type of one matrix. Unlike a count, its size may pass 2^31.
class MatrixType {
 public:
  MatrixType(std::size_t element_bytes, Index rows, Index columns) {
    MPI_Datatype column = MPI_DATATYPE_NULL;
    check(MPI_Type_contiguous(static_cast<int>(element_bytes * rows), MPI_BYTE, &column));
    const int status = MPI_Type_contiguous(static_cast<int>(columns), column, &handle);
    MPI_Type_free(&column);
    check(status);
    check(MPI_Type_commit(&handle));
  }
  MatrixType(const MatrixType&) = delete;
  MatrixType& operator=(const MatrixType&) = delete;
  ~MatrixType() { MPI_Type_free(&handle); }

  MPI_Datatype handle = MPI_DATATYPE_NULL;
};

/// An exception may not pass through MPI, so the reduction leaves it here.
inline thread_local std::exception_ptr reduction_failure;

/// The reduction's operation: `second` becomes the factor of both factors' rows.
template <class W> void merge_factors(void* first, void* second, int* /*count*/, MPI_Datatype* type) noexcept {
  try {
    MPI_Count bytes = 0;
    check(MPI_Type_size_x(*type, &bytes));
    const Index order = std::llround(std::sqrt(static_cast<double>(bytes) / sizeof(W)));
    StreamingLeastSquares<W> both(Device::cpu(), order, 0);
    for (void* factor : {first, second})
      both.merge(view(Device::cpu(), static_cast<W*>(factor), order, order, Order::column_major), 0);
    const Matrix<W> merged = both.factor();
    std::copy_n(merged.data(), merged.size(), static_cast<W*>(second));
  } catch (...) {
    reduction_failure = std::current_exception();
  }
}

/// Leaves on rank 0 the factor of all ranks' rows. The order of the merges is fixed, and so are the result's bits.
template <class W> void reduce(MPI_Comm communicator, Matrix<W>& factor) {
  const MatrixType type(sizeof(W), factor.rows(), factor.columns());
  MPI_Op operation = MPI_OP_NULL;
  check(MPI_Op_create(merge_factors<W>, /*commute=*/0, &operation));
  const void* source = rank_in(communicator) == 0 ? MPI_IN_PLACE : factor.data();
  const int status = MPI_Reduce(source, factor.data(), 1, type.handle, operation, 0, communicator);
  MPI_Op_free(&operation);
  check(status);
}

template <class T> std::string describe(const StreamingLeastSquares<T>& problem) {
  return std::to_string(problem.columns()) + " columns and " + std::to_string(problem.right_hand_sides()) +
         " right-hand sides of " + (std::is_floating_point_v<T> ? "real " : "complex ") + std::to_string(sizeof(T)) +
         "-byte elements";
}

inline std::string broadcast_text(MPI_Comm communicator, int root, const std::string& text) {
  std::array<char, 1024> letters{};
  text.copy(letters.data(), letters.size() - 1);
  broadcast(communicator, root, letters);
  return letters.data();
}

}  // namespace detail

/// Runs work() on every rank. If it throws on any, all throw an Error with the lowest such rank's number, message and
/// code (device_failure for an exception that has none). work() itself must not wait for another rank.
template <class Work> void together(MPI_Comm communicator, Work&& work) {
  constexpr int nobody = std::numeric_limits<int>::max();
  int culprit = detail::rank_in(communicator);
  ErrorCode code = ErrorCode::device_failure;
  std::string message = "an exception of unknown type";
  try {
    std::forward<Work>(work)();
    culprit = nobody;
  } catch (const Error& error) {
    code = error.code();
    message = error.what();
  } catch (const std::exception& error) {
    message = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the defaults above describe it.
  }
  detail::check(MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, communicator));
  if (culprit == nobody) return;
  detail::broadcast(communicator, culprit, code);
  throw Error(code, "rank " + std::to_string(culprit) + ": " + detail::broadcast_text(communicator, culprit, message));
}

namespace detail {

/// Gives rank 0 the rows of all ranks, in the order of the ranks, and the others none.
template <class W> Matrix<W> gather_rows(MPI_Comm communicator, const Matrix<W>& mine) {
  int ranks = 0;
  check(MPI_Comm_size(communicator, &ranks));
  const int count = static_cast<int>(mine.rows());
  std::vector<int> counts(ranks);
  check(MPI_Gather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, communicator));
  std::vector<int> firsts(ranks);
  std::exclusive_scan(counts.begin(), counts.end(), firsts.begin(), 0);

  // Transposed, so that a row is contiguous.
  Matrix<W> sent(Device::cpu(), 0, 0);
  Matrix<W> received(Device::cpu(), 0, 0);
  together(communicator, [&] {
    sent = transpose(mine);
    received = Matrix<W>(Device::cpu(), mine.columns(), Index{firsts.back()} + counts.back());
  });
  const MatrixType row(sizeof(W), mine.columns(), 1);
  check(MPI_Gatherv(sent.data(), count, row.handle, received.data(), counts.data(), firsts.data(), row.handle, 0,
                    communicator));
  together(communicator, [&] { received = transpose(received); });
  return received;
}

/// Leaves on rank 0 the summary of all ranks' rows. The ranks agree on the shape.
template <class T> auto summary_of_all(MPI_Comm communicator, const StreamingLeastSquares<T>& part) {
  using W = typename StreamingLeastSquares<T>::Wide;  // NOLINT(readability-redundant-typename): Clang 15 needs it.
  // Up to this many numbers, sending the rows themselves takes milliseconds, and lets rank 0 refine against them.
  constexpr Index few_numbers = Index{1} << 20;
  const Index order = part.columns() + part.right_hand_sides();
  Index rows = part.rows();
  check(MPI_Allreduce(MPI_IN_PLACE, &rows, 1, MPI_INT64_T, MPI_SUM, communicator));
  typename StreamingLeastSquares<T>::Summary summary{{Device::cpu(), 0, 0}, {Device::cpu(), 0, 0}, 0};
  together(communicator, [&] { summary = part.summary(rows * order <= few_numbers ? rows : 0); });
  summary.rows = rows;
  if (order == 0) return summary;

  int has_factor = summary.factor.rows() > 0 ? 1 : 0;
  check(MPI_Allreduce(MPI_IN_PLACE, &has_factor, 1, MPI_INT, MPI_MAX, communicator));
  if (has_factor != 0) {
    together(communicator, [&] {
      if (summary.factor.rows() == 0) summary.factor = Matrix<W>(Device::cpu(), order, order);
    });
    reduce(communicator, summary.factor);
    together(communicator, [] {
      if (const auto failure = std::exchange(reduction_failure, nullptr)) std::rethrow_exception(failure);
    });
  }
  summary.kept = gather_rows(communicator, summary.kept);
  return summary;
}

}  // namespace detail

/// Solves the problem made of every rank's rows, with the options of rank 0. Each rank gets the same bits, on the
/// device of its own part.
template <Scalar T>
[[nodiscard]] LeastSquaresResult<Matrix<T>> solve(MPI_Comm communicator, const StreamingLeastSquares<T>& part,
                                                  const LeastSquaresOptions& options = {}) {
  const Device cpu = Device::cpu();
  LeastSquaresResult<Matrix<T>> result{{}, Matrix<T>(cpu, 0, 0)};
  together(communicator, [&] {
    result.x = Matrix<T>(cpu, part.columns(), part.right_hand_sides());
    result.residual_norms.resize(part.right_hand_sides());
  });
  const std::string shape = detail::broadcast_text(communicator, 0, detail::describe(part));
  together(communicator, [&] {
    if (detail::describe(part) != shape)
      throw Error(ErrorCode::shape_mismatch, "it has " + detail::describe(part) + ", but rank 0 has " + shape);
  });

  const auto summary = detail::summary_of_all(communicator, part);
  together(communicator, [&] {
    if (detail::rank_in(communicator) != 0) return;
    StreamingLeastSquares<T> whole(part.device(), part.columns(), part.right_hand_sides());
    whole.merge(summary);
    result = whole.solve(options);
    result.x = Matrix<T>(cpu, result.x);
  });

  detail::broadcast(communicator, 0, result.rank);
  detail::broadcast(communicator, 0, result.condition);
  detail::broadcast(communicator, 0, result.residual_norm);
  detail::broadcast(communicator, 0, result.route);
  detail::broadcast(communicator, 0, result.error_bound);
  detail::broadcast(communicator, 0, result.uncut_condition);
  const int sides = static_cast<int>(part.right_hand_sides());
  detail::check(MPI_Bcast(result.residual_norms.data(), sides, MPI_DOUBLE, 0, communicator));
  if (result.x.size() > 0) {
    const detail::MatrixType type(sizeof(T), result.x.rows(), sides);
    detail::check(MPI_Bcast(result.x.data(), 1, type.handle, 0, communicator));
  }
  together(communicator, [&] { result.x = Matrix<T>(part.device(), result.x); });
  return result;
}

/// The same for rows that are all in memory. A rank may have none.
template <Scalar T, int Rank>
[[nodiscard]] LeastSquaresResult<Array<T, Rank>> least_squares(MPI_Comm communicator, const Operand<T, 2>& a,
                                                               const Operand<T, Rank>& b,
                                                               const LeastSquaresOptions& options = {}) {
  StreamingLeastSquares<T> part(Device::cpu(), 0, 0);
  together(communicator, [&] {
    part = StreamingLeastSquares<T>(a.device(), a.columns(), b.columns());
    part.add_rows(a, b);
  });
  const LeastSquaresResult<Matrix<T>> result = solve(communicator, part, options);
  return {result, Array<T, Rank>(result.x.dense())};
}

}  // namespace plumbline::mpi
