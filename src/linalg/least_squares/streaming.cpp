#include "linalg/least_squares/entry.hpp"
#include "linalg/least_squares/inbox.hpp"
#include "linalg/least_squares/piles.hpp"
#include "linalg/least_squares/range.hpp"

#include <plumbline/streaming.hpp>

#include <algorithm>
#include <cmath>

namespace plumbline {
namespace detail::lstsq {
namespace {

constexpr Checks checks("StreamingLeastSquares");

/// Adds rows to the piles, all or none.
template <class W> class Intake {
 public:
  Intake(Backend& backend, Index columns) : piles_(Algebra<W>(backend), columns), inbox_(backend) {}

  [[nodiscard]] const Piles<W>& piles() const { return piles_; }

  /// `source` holds the rows, and is the piles' back end or the CPU.
  template <class T> void add(Backend& source, In<T> a, In<T> b) {
    if (a.columns + b.columns == 0) return;
    const bool from_host = &source != &piles_.device.backend();
    const Index step = piles_.fresh.limit();
    std::optional<Pile<W>> before;
    try {
      for (Index first = 0; first < a.rows; first += step) {
        const Index count = std::min(step, a.rows - first);
        std::pair piece(a.row_range(first, count), b.row_range(first, count));
        if (from_host) piece = inbox_.request(piece.first, piece.second);
        piles_.make_room(count);
        // A piece this large has emptied the fresh pile, and the next will mix it with the earlier rows.
        if (first == 0 && a.rows > step) before = piles_.factors.clone();
        if (from_host) inbox_.wait();
        take(piece.first, piece.second, first);
      }
    } catch (...) {
      inbox_.abandon();
      if (before) {
        piles_.factors = std::move(*before);
        piles_.fresh.clear();
      }
      throw;
    }
  }

 private:
  /// Waits.
  template <class T> void take(In<T> a, In<T> b, Index first_row) {
    Backend& backend = piles_.device.backend();
    const Out<W> rows = piles_.fresh.next(a.rows);
    const Out<W> left = rows.column_range(0, a.columns);
    const Out<W> right = rows.column_range(a.columns, b.columns);
    if (!a.empty()) backend.kernels<T>().widen(a, nullptr, nullptr, left);
    if (!b.empty()) backend.kernels<T>().widen(b, nullptr, nullptr, right);
    // The sums are the cheaper scan. They overflow on some finite data too, which then passes the other.
    if (!std::ranges::all_of(piles_.device.column_squares(rows), [](double sum) { return std::isfinite(sum); })) {
      if (!a.empty()) finite_maxima<W>(checks, "A", {backend, In<W>(left)}, first_row);
      if (!b.empty()) finite_maxima<W>(checks, "b", {backend, In<W>(right)}, first_row);
    }
    piles_.fresh.keep(a.rows);
  }

  Piles<W> piles_;
  Inbox inbox_;
};

void check_input(const Argument& input, Device device) {
  checks.written(input);
  if (input.device != device && input.device.is_gpu())
    checks.fail(ErrorCode::device_mismatch,
                "{} is on {}, but must be on the cpu or on the problem's own device and stream, {}; copy it there",
                input.name, input.device.name(), device.name());
}

}  // namespace
}  // namespace detail::lstsq

using detail::In;
using detail::lstsq::checks;

template <Scalar T> struct StreamingLeastSquares<T>::State {
  Device device;
  Index columns;
  Index sides;
  Index rows;
  detail::lstsq::Intake<Wide> intake;

  /// Rows of [A b] that stand for `count` of the problem's.
  void add_joined(detail::Backend& source, In<Wide> joined, Index count) {
    intake.add(source, joined.column_range(0, columns), joined.column_range(columns, sides));
    rows += count;
  }
};

template <Scalar T>
StreamingLeastSquares<T>::StreamingLeastSquares(Device device, Index columns, Index right_hand_sides) {
  checks.not_negative("columns", columns);
  checks.not_negative("right_hand_sides", right_hand_sides);
  constexpr Index most_columns = Index{1} << 24;  // Their factor alone would take 2 PB.
  if (columns > most_columns || right_hand_sides > most_columns)
    checks.fail(ErrorCode::out_of_memory, "no memory holds the square factor of {} columns and {} right-hand sides",
                columns, right_hand_sides);
  state_ = std::make_unique<State>(
      State{device, columns, right_hand_sides, 0, {device.backend(), columns + right_hand_sides}});
}

template <Scalar T> StreamingLeastSquares<T>::StreamingLeastSquares(StreamingLeastSquares&&) noexcept = default;
template <Scalar T>
StreamingLeastSquares<T>& StreamingLeastSquares<T>::operator=(StreamingLeastSquares&&) noexcept = default;
template <Scalar T> StreamingLeastSquares<T>::~StreamingLeastSquares() = default;

template <Scalar T> auto StreamingLeastSquares<T>::state() const -> State& {
  if (!state_) checks.fail(ErrorCode::invalid_argument, "the object has been moved from; assign to it first");
  return *state_;
}

template <Scalar T> Device StreamingLeastSquares<T>::device() const { return state().device; }
template <Scalar T> Index StreamingLeastSquares<T>::rows() const { return state().rows; }
template <Scalar T> Index StreamingLeastSquares<T>::columns() const { return state().columns; }
template <Scalar T> Index StreamingLeastSquares<T>::right_hand_sides() const { return state().sides; }

template <Scalar T> void StreamingLeastSquares<T>::add(const detail::Dense<T>& a, const detail::Dense<T>& b) {
  checks.shape({"A", a}, a.rows, columns(), "to have the problem's columns");
  checks.shape({"b", b}, a.rows, right_hand_sides(), "to have the rows of A and the problem's right-hand sides");
  checks.same_device({"A", a}, {"b", b});
  detail::lstsq::check_input({"A", a}, device());
  detail::lstsq::check_input({"b", b}, device());
  state().intake.template add<T>(a.device.backend(), detail::strided(a), detail::strided(b));
  state().rows += a.rows;
}

template <Scalar T> void StreamingLeastSquares<T>::merge(const StreamingLeastSquares& other) {
  if (other.columns() != columns() || other.right_hand_sides() != right_hand_sides())
    checks.fail(ErrorCode::shape_mismatch,
                "the other problem has {} columns and {} right-hand sides, but must have {} and {} to merge",
                other.columns(), other.right_hand_sides(), columns(), right_hand_sides());
  const auto& piles = other.state().intake.piles();
  if (other.device() == device()) return state().add_joined(device().backend(), piles.stacked(), other.rows());
  state().add_joined(backend::cpu_backend(), piles.device.to_host(piles.stacked()), other.rows());
}

template <Scalar T> void StreamingLeastSquares<T>::merge(const Operand<Wide, 2>& factor, Index rows) {
  const Index order = columns() + right_hand_sides();
  checks.shape({"factor", factor.dense()}, order, order, "for the problem's columns and right-hand sides");
  checks.not_negative("rows", rows);
  detail::lstsq::check_input({"factor", factor.dense()}, device());
  state().add_joined(factor.device().backend(), detail::strided(factor.dense()), rows);
}

template <Scalar T> auto StreamingLeastSquares<T>::factor() const -> Matrix<Wide> {
  const backend::Temporary<Wide> joined = state().intake.piles().stacked();
  if (joined.empty()) return {Device::cpu(), joined.columns, joined.columns};
  const std::vector<Wide> r = detail::lstsq::triangular_factor<Wide>({device().backend(), In<Wide>(joined)}).to_host();
  return {Device::cpu(), joined.columns, joined.columns, r, Order::column_major};
}

template <Scalar T>
LeastSquaresResult<Matrix<T>> StreamingLeastSquares<T>::solve(const LeastSquaresOptions& options) const {
  const double tolerance = detail::lstsq::rank_tolerance<T>(checks, options, rows(), columns());
  const backend::Temporary<Wide> joined = state().intake.piles().stacked();
  auto x = Matrix<T>::uninitialized(device(), columns(), right_hand_sides());
  return {detail::lstsq::solve_into<T>(x.dense(), {device().backend(), In<Wide>(joined.column_range(0, columns()))},
                                       joined.column_range(columns(), right_hand_sides()), tolerance),
          std::move(x)};
}

#define PLUMBLINE_INSTANTIATE(T) template class StreamingLeastSquares<T>;
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline
