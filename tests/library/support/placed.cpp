#include "library/support/placed.hpp"

#include <cstring>

namespace plumbline::test {
namespace {

/// Guard cells at each end. A multiple of 16, so that it keeps the alignment.
constexpr Index margin = 64;

/// All bits set: a NaN that no arithmetic on other numbers makes.
template <class T> T guard() {
  T value;
  std::memset(static_cast<void*>(&value), 0xff, sizeof(T));
  return value;
}

Placement choose(Trial& trial, const char* name, bool conjugated) {
  Placement placement{.order = trial.one_in(3) ? Order::row_major : Order::column_major, .conjugated = conjugated};
  if (trial.one_in(2)) placement.padding = trial.among<Index>({1, 2, 3, 4, 16});
  if (trial.one_in(3)) placement.misalignment = trial.between(1, 3);
  if (trial.one_in(10)) placement.step = trial.among<Index>({2, -1, -2});
  trial.note("{} by {}, padding {}, step {}, misaligned {}{}", name,
             placement.order == Order::row_major ? "rows" : "columns", placement.padding, placement.step,
             placement.misalignment, conjugated ? ", conjugated" : "");
  return placement;
}

}  // namespace

Placement Placement::output(Trial& trial, const char* name) { return choose(trial, name, false); }
Placement Placement::input(Trial& trial, const char* name) { return choose(trial, name, trial.one_in(4)); }

template <class T>
[[gnu::flatten]] Placed<T>::Placed(Device device, const Table& values, Placement placement)
    : memory_(device, 0), view_(Matrix<T>(device, 0, 0).view()), conjugated_(placement.conjugated) {
  const bool by_rows = placement.order == Order::row_major;
  const Index span = (by_rows ? values.columns : values.rows) * std::abs(placement.step);
  const Index pitch = span + placement.padding;
  const Strides strides = by_rows ? Strides{pitch, placement.step} : Strides{placement.step, pitch};
  const Index first = margin + placement.misalignment + (placement.step < 0 ? span : 0);
  std::vector<T> cells((by_rows ? values.rows : values.columns) * pitch + 2 * margin, guard<T>());
  for (Index j = 0; j < values.columns; ++j)
    for (Index i = 0; i < values.rows; ++i)
      cells[first + i * strides.row + j * strides.column] =
          narrow<T>(conjugated_ ? std::conj(values(i, j)) : values(i, j));
  memory_ = Vector<T>(device, cells);
  view_ = view(device, memory_.data() + first, values.rows, values.columns, strides);
}

template <class T> MatrixView<const T> Placed<T>::in() const {
  return conjugated_ ? transposed(adjoint(view_)) : MatrixView<const T>(view_);
}

template <class T> [[gnu::flatten]] Table Placed<T>::read(Trial& trial) const {
  std::vector<T> cells = memory_.to_host();
  const Index first = view_.data() - memory_.data();
  const T untouched = guard<T>();
  Table values(view_.rows(), view_.columns());
  for (Index j = 0; j < values.columns; ++j) {
    for (Index i = 0; i < values.rows; ++i) {
      const Value stored = std::exchange(cells[first + i * view_.row_stride() + j * view_.column_stride()], untouched);
      values(i, j) = conjugated_ ? std::conj(stored) : stored;
    }
  }
  const auto bytes = std::as_bytes(std::span(cells));
  const auto changed = std::ranges::find_if(bytes, [](std::byte byte) { return byte != std::byte{0xff}; });
  if (changed != bytes.end())
    trial.expect(testing::AssertionFailure()
                 << "wrote the guard cell at offset " << (changed - bytes.begin()) / Index{sizeof(T)} - first);
  return values;
}

template class Placed<float>;
template class Placed<double>;
template class Placed<std::complex<float>>;
template class Placed<std::complex<double>>;

}  // namespace plumbline::test
