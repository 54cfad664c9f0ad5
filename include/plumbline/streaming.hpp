// Least squares for more rows than memory holds.
#pragma once

#include <plumbline/least_squares.hpp>

#include <memory>

namespace plumbline {

/// Takes the rows of A and b block by block, and keeps only triangular factors of them and a buffer of bounded size.
/// A call that throws leaves the problem as it was.
template <Scalar T> class PLUMBLINE_API StreamingLeastSquares {
 public:
  /// T in double precision.
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double, std::complex<double>>;

  /// A problem without rows yet.
  StreamingLeastSquares(Device device, Index columns, Index right_hand_sides = 1);
  StreamingLeastSquares(StreamingLeastSquares&&) noexcept;
  StreamingLeastSquares& operator=(StreamingLeastSquares&&) noexcept;
  ~StreamingLeastSquares();

  [[nodiscard]] Device device() const;
  /// All that have been added or merged.
  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index columns() const;
  [[nodiscard]] Index right_hand_sides() const;

  /// The block is on device() or on the CPU, and may be overwritten as soon as this returns. Its upload overlaps the
  /// work on earlier rows. A NaN or Inf throws, with its position in the block.
  template <int Rank> void add_rows(const Operand<T, 2>& a, const Operand<T, Rank>& b) { add(a.dense(), b.dense()); }

  /// Adds the rows of another problem, which may be on any device.
  void merge(const StreamingLeastSquares& other);

  /// The square upper triangle R of [A b] = Q R, on the CPU. It holds each column to a few ulps of its
  /// length, so the lightest rows may be lost in it.
  [[nodiscard]] Matrix<Wide> factor() const;
  /// Adds the `rows` rows that another problem's factor() stands for.
  void merge(const Operand<Wide, 2>& factor, Index rows);

  /// A partial result that loses no light rows to heavy ones. Its matrices are on the CPU.
  struct Summary {
    Matrix<Wide> factor;  ///< Of the rows that are not kept. It has no rows if there are none.
    Matrix<Wide> kept;    ///< Rows of [A b] as they came.
    Index rows;           ///< All that the two stand for.
  };
  /// It keeps the heavy rows, and those that are still in the buffer if they are at most `most_kept`.
  [[nodiscard]] Summary summary(Index most_kept = 0) const;
  void merge(const Summary& summary);

  /// As least_squares() on the rows so far. More may be added afterwards.
  [[nodiscard, gnu::abi_tag("bound")]] LeastSquaresResult<Matrix<T>> solve(
      const LeastSquaresOptions& options = {}) const;

 private:
  struct State;

  void add(const detail::Dense<T>& a, const detail::Dense<T>& b);
  void add(const detail::Dense<Wide>& kept, const detail::Dense<Wide>& factor, Index rows);
  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace plumbline
