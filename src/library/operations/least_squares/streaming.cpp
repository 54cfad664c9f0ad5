#include "library/operations/least_squares/entry.hpp"
#include "library/operations/least_squares/inbox.hpp"
#include "library/operations/least_squares/piles.hpp"
#include "library/operations/least_squares/range.hpp"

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
  Intake(Backend& backend, Index columns, Index sides) : piles_(Algebra<W>(backend), columns, sides), inbox_(backend) {}

  [[nodiscard]] const Piles<W>& piles() const { return piles_; }

  /// `source` holds the rows, and is the piles' back end or the CPU.
  template <class T> void add(Backend& source, In<T> a, In<T> b) {
    if (a.columns + b.columns == 0) return;
    const bool from_host = &source != &piles_.device.backend();
    const Index step = piles_.fresh.limit();
    std::optional<Piles<W>> before;
    try {
      for (Index first = 0; first < a.rows; first += step) {
        const Index count = std::min(step, a.rows - first);
        std::pair piece(a.row_range(first, count), b.row_range(first, count));
        if (from_host) piece = inbox_.request(piece.first, piece.second);
        piles_.make_room(count);
        // A piece this large has emptied the fresh pile, and the next will mix it with the earlier rows.
        if (first == 0 && a.rows > step) before = piles_.clone();
        if (from_host) inbox_.wait();
        take(piece.first, piece.second, first);
      }
    } catch (...) {
      inbox_.abandon();
      if (before) piles_ = std::move(*before);
      throw;
    }
  }

  /// Adds rows of [A b] as they are, and a square factor that stands for others. Either may be empty.
  void merge(const Dense<W>& kept, const Dense<W>& factor) {
    const auto of_a = [&](In<W> joined) { return joined.column_range(0, piles_.unknowns); };
    const auto of_b = [&](In<W> joined) {
      return joined.column_range(piles_.unknowns, joined.columns - piles_.unknowns);
    };
    Temporary<W> square;
    if (!strided(factor).empty()) {
      const Algebra<W> source(factor.device.backend());
      square = &source.backend() == &piles_.device.backend() ? source.copy(strided(factor))
                                                             : piles_.device.from_host(source.copy(strided(factor)));
      require_finite(of_a(square), of_b(square), 0);
    }
    std::optional<Piles<W>> before;
    if (kept.rows > 0 && !square.empty()) before = piles_.clone();
    try {
      if (kept.rows > 0) add<W>(kept.device.backend(), of_a(strided(kept)), of_b(strided(kept)));
      if (!square.empty()) piles_.add_factor(square);
    } catch (...) {
      if (before) piles_ = std::move(*before);
      throw;
    }
  }

 private:
  void require_finite(In<W> a, In<W> b, Index first_row) const {
    if (!a.empty()) finite_maxima<W>(checks, "A", {piles_.device.backend(), a}, first_row);
    if (!b.empty()) finite_maxima<W>(checks, "b", {piles_.device.backend(), b}, first_row);
  }

  /// Waits.
  template <class T> void take(In<T> a, In<T> b, Index first_row) {
    Backend& backend = piles_.device.backend();
    const Out<W> rows = piles_.fresh.next(a.rows);
    const Out<W> left = rows.column_range(0, a.columns);
    const Out<W> right = rows.column_range(a.columns, b.columns);
    if (!a.empty()) backend::widen<T>(backend, a, nullptr, nullptr, left);
    if (!b.empty()) backend::widen<T>(backend, b, nullptr, nullptr, right);
    // The sums are the cheaper scan. They overflow on some finite data too, which then passes the other.
    if (!std::ranges::all_of(piles_.device.column_squares(rows), [](double sum) { return std::isfinite(sum); }))
      require_finite(left, right, first_row);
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

/// On the CPU.
template <class W> Matrix<W> downloaded(Algebra<W> device, In<W> a) {
  return {Device::cpu(), a.rows, a.columns, device.to_host(a).to_host(), Order::column_major};
}

/// On the CPU. Zeros if there are no rows.
template <class W> Matrix<W> reduced_rows(Algebra<W> device, In<W> rows) {
  if (rows.empty()) return {Device::cpu(), rows.columns, rows.columns};
  return downloaded<W>(device, triangular_factor<W>({device.backend(), rows}));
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
  decltype(device.backend().generation()) generation;
  detail::lstsq::Intake<Wide> intake;
};

template <Scalar T>
StreamingLeastSquares<T>::StreamingLeastSquares(Device device, Index columns, Index right_hand_sides) {
  checks.not_negative("columns", columns);
  checks.not_negative("right_hand_sides", right_hand_sides);
  constexpr Index most_columns = Index{1} << 24;  // Their factor alone would take 2 PB.
  if (columns > most_columns || right_hand_sides > most_columns)
    checks.fail(ErrorCode::out_of_memory, "no memory holds the square factor of {} columns and {} right-hand sides",
                columns, right_hand_sides);
  state_ = std::make_unique<State>(State{device,
                                         columns,
                                         right_hand_sides,
                                         0,
                                         device.backend().generation(),
                                         {device.backend(), columns, right_hand_sides}});
}

template <Scalar T> StreamingLeastSquares<T>::StreamingLeastSquares(StreamingLeastSquares&&) noexcept = default;
template <Scalar T>
StreamingLeastSquares<T>& StreamingLeastSquares<T>::operator=(StreamingLeastSquares&&) noexcept = default;
template <Scalar T> StreamingLeastSquares<T>::~StreamingLeastSquares() = default;

template <Scalar T> auto StreamingLeastSquares<T>::state() const -> State& {
  if (!state_) checks.fail(ErrorCode::invalid_argument, "the object has been moved from; assign to it first");
  checks.not_lost("the problem", state_->device.backend().generation() != state_->generation);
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
  merge(other.summary(other.rows()));
}

template <Scalar T> void StreamingLeastSquares<T>::merge(const Operand<Wide, 2>& factor, Index rows) {
  const Index order = columns() + right_hand_sides();
  checks.shape({"factor", factor.dense()}, order, order, "for the problem's columns and right-hand sides");
  add(Matrix<Wide>(Device::cpu(), 0, order).dense(), factor.dense(), rows);
}

template <Scalar T> void StreamingLeastSquares<T>::merge(const Summary& summary) {
  const Index order = columns() + right_hand_sides();
  checks.shape({"kept", summary.kept.dense()}, summary.kept.rows(), order, "to hold rows of A and b side by side");
  if (summary.factor.rows() > 0)
    checks.shape({"factor", summary.factor.dense()}, order, order, "for the problem's columns and right-hand sides");
  add(summary.kept.dense(), summary.factor.dense(), summary.rows);
}

template <Scalar T>
void StreamingLeastSquares<T>::add(const detail::Dense<Wide>& kept, const detail::Dense<Wide>& factor, Index rows) {
  checks.not_negative("rows", rows);
  detail::lstsq::check_input({"kept", kept}, device());
  detail::lstsq::check_input({"factor", factor}, device());
  state().intake.merge(kept, factor);
  state().rows += rows;
}

template <Scalar T> auto StreamingLeastSquares<T>::factor() const -> Matrix<Wide> {
  const auto& piles = state().intake.piles();
  return detail::lstsq::reduced_rows<Wide>(piles.device, piles.stacked());
}

template <Scalar T> auto StreamingLeastSquares<T>::summary(Index most_kept) const -> Summary {
  auto piles = state().intake.piles().clone();
  const In<Wide> fresh = piles.fresh.rows();
  if (!fresh.empty() && fresh.rows > std::max(most_kept, fresh.columns)) piles.compress();
  const backend::Temporary<Wide> joined = piles.stacked();
  const Index doubtful = piles.factors.rows().rows;
  const In<Wide> top = joined.row_range(0, doubtful);
  return {doubtful <= top.columns ? detail::lstsq::downloaded<Wide>(piles.device, top)
                                  : detail::lstsq::reduced_rows<Wide>(piles.device, top),
          detail::lstsq::downloaded<Wide>(piles.device, joined.row_range(doubtful, joined.rows - doubtful)), rows()};
}

template <Scalar T>
LeastSquaresResult<Matrix<T>> StreamingLeastSquares<T>::solve(const LeastSquaresOptions& options) const {
  const double tolerance = detail::lstsq::rank_tolerance<T>(checks, options, rows(), columns());
  const auto& piles = state().intake.piles();
  const backend::Temporary<Wide> joined = piles.stacked();
  auto x = Matrix<T>::uninitialized(device(), columns(), right_hand_sides());
  return {
      detail::lstsq::solve_into<T>(x.dense(), {device().backend(), In<Wide>(joined.column_range(0, columns()))},
                                   joined.column_range(columns(), right_hand_sides()), tolerance, piles.doubt(rows())),
      std::move(x)};
}

#define PLUMBLINE_INSTANTIATE(T) template class StreamingLeastSquares<T>;
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline
