// The dense product, the dot product and the norm.
#include "library/operations/product.hpp"
#include "library/backend/product.hpp"
#include "library/operations/faults.hpp"

#include <plumbline/product.hpp>

#include <cmath>

namespace plumbline::detail {
namespace {

/// The same elements in the longest columns that run along memory.
template <class T> In<T> along_memory(In<T> a) {
  if (a.columns > 1 && (a.rows == 1 || std::abs(a.column_stride) < std::abs(a.row_stride))) a = a.transposed();
  if (a.column_stride == a.rows * a.row_stride) return a.block(0, 0, a.rows * a.columns, 1);
  return a;
}

template <class T> In<T> conjugates(In<T> a) { return a.adjoint().transposed(); }

}  // namespace

template <class T> void dense_product(const Dense<T>& a, const Dense<T>& x, const Dense<T>& y, T alpha, T beta) {
  if (!begin_product<T>(a.rows, a.columns, {{"A", a}}, x, y, {alpha, beta})) return;
  const Result<T> sum(y);
  if (beta != T{}) sum.load();
  backend::multiply<T>(y.device.backend(), alpha, Input<T>(a), Input<T>(x), beta, sum);
  sum.commit();
  mark_written(y.storage.get());
}

template <class T> T dot_product(const Dense<T>& x, const Dense<T>& y) {
  constexpr Checks checks("dot");
  checks.shape({"y", y}, x.rows, 1, "to match x");
  checks.same_device({"x", x}, {"y", y});
  checks.written({"x", x});
  checks.written({"y", y});
  if (x.rows == 0) return T{};
  const auto sum = backend::sum_of_products<T>(x.device.backend(), conjugates<T>(strided(x)), strided(y), 1);
  wait_for_values(x.device, x.storage.get());
  wait_for_values(y.device, y.storage.get());
  return static_cast<T>(sum);
}

template <class T> double euclidean_norm(const Dense<T>& x) {
  Checks("norm").written({"x", x});
  if (strided(x).empty()) return 0;
  const In<T> cells = along_memory<T>(strided(x));
  const auto squares = [&](double scale) {
    return std::real(backend::sum_of_products<T>(x.device.backend(), conjugates(cells), cells, scale));
  };
  const double plain = squares(1);
  wait_for_values(x.device, x.storage.get());
  // What underflow takes from a sum above 2^-900 is far below its last digit. Outside that range one scale serves all
  // inputs: it brings the square of the least subnormal, or of the largest number, among the normal numbers.
  const bool is_small = plain < 0x1p-900;
  if (!is_small && !std::isinf(plain)) return std::sqrt(plain);
  const double scale = is_small ? 0x1p600 : 0x1p-600;
  return std::sqrt(squares(scale)) / scale;
}

#define PLUMBLINE_INSTANTIATE(T)                                                        \
  template void dense_product(const Dense<T>&, const Dense<T>&, const Dense<T>&, T, T); \
  template T dot_product(const Dense<T>&, const Dense<T>&);                             \
  template double euclidean_norm(const Dense<T>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
