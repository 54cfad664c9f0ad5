#include "library/cpu/overflow.hpp"

#include "library/backend/triangular.hpp"
#include "library/cpu/arithmetic.hpp"

namespace plumbline::backend::cpu {
namespace {

template <class T> bool run_is_finite(const T* first, Index count) {
  const auto* parts = reinterpret_cast<const Real<T>*>(first);
  int found = 0;
#pragma omp simd reduction(| : found)
  for (Index k = 0; k < count * (is_complex<T> ? 2 : 1); ++k) found |= std::isnan(parts[k] * 0);
  return found == 0;
}

}  // namespace

template <class T> bool all_finite(In<T> a) {
  if (!a.column_major()) a = a.transposed();
  const bool is_one_run = a.column_stride == a.rows;
  bool finite = true;
  vectorized([&] {
    for (Index j = 0; j < (is_one_run ? 1 : a.columns); ++j)
      finite = finite && run_is_finite(&a(0, j), is_one_run ? a.rows * a.columns : a.rows);
  });
  return finite;
}

template <class T> bool has_overflowed(Triangular<T> t, In<T> x) {
  const Index n = x.rows;
  const Index diagonal = t.unit_diagonal ? 0 : 1;
  for (Index step = 0; step < n; ++step) {
    const Index i = t.lower ? step : n - 1 - step;
    if (!is_finite(x(i, 0))) return all_finite(t.matrix.block(i, t.lower ? 0 : i + 1 - diagonal, 1, step + diagonal));
  }
  return false;
}

#define PLUMBLINE_INSTANTIATE(T)   \
  template bool all_finite(In<T>); \
  template bool has_overflowed(Triangular<T>, In<T>);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::backend::cpu
