// Conjugate gradients. Every pass runs over the plan's ranges of rows, whose sums are added in order.
#include "library/backend/conjugate_gradient.hpp"
#include "library/backend/definite_csr.hpp"
#include "library/cpu/csr_rows.hpp"
#include "library/cpu/double_double.hpp"

#include <numeric>

namespace plumbline::backend::cpu {
namespace {

/// The real part of conj(a) b.
template <class T> double real_product(T a, T b) { return std::real(times<Wide<T>>(conjugate(a), b)); }

/// A sum of products in twice the precision of double.
struct LongSum {
  void add(double a, double b) {
    const double product = a * b;
    low += std::fma(a, b, -product);
    add_exactly(high, low, product);
  }

  double high;
  double low = 0;
};

template <class T, class I> T row_residual(const I* columns, const T* values, Index count, const T* x, int base, T b) {
  LongSum re{std::real(b)};
  LongSum im{std::imag(b)};
  for (Index k = 0; k < count; ++k) {
    const T a = -values[k];
    const T factor = x[columns[k] - base];
    re.add(std::real(a), std::real(factor));
    if constexpr (is_complex<T>) {
      re.add(-a.imag(), factor.imag());
      im.add(a.real(), factor.imag());
      im.add(a.imag(), factor.real());
    }
  }
  if constexpr (is_complex<T>) {
    return T(Wide<T>(re.high + re.low, im.high + im.low));
  } else {
    return static_cast<T>(re.high + re.low);
  }
}

/// Two sums that are taken in one pass.
using Pair = std::complex<double>;

template <class T> Pair update_residual(CgVectorsOf<T> v, Real<T> alpha, double unit, Index first, Index last) {
  double rho = 0;
  double squares = 0;
#pragma omp simd reduction(+ : rho, squares)
  for (Index i = first; i < last; ++i) {
    v.z[i] -= alpha * (v.q[i] / v.diagonal[i]);
    const Wide<T> z = v.z[i];
    const Wide<T> r = z * double{v.diagonal[i]};
    rho += real_product(r, z);
    squares += real_product(r * unit, r * unit);
  }
  return {rho, squares};
}

}  // namespace

CsrFlaw inspect_definite(const CsrPlan& a, AnyCsrValues values, void* diagonal) {
  return a.indices.visit([&]<class I>(const I* offsets, const I* columns) {
    const CsrInspector<I> inspector{a.indices, offsets, columns, values};
    std::vector<CsrFlaw::Key> keys(range_count(a));
    parallel_rows(a, [&](Index range, Index first, Index last) {
      CsrFlaw::Key key = CsrFlaw::no_key;
      for (Index row = first; row < last; ++row) {
        key = std::min(key, inspector.take_diagonal(row, diagonal));
        for (Index k = offsets[row] - a.indices.base; k < offsets[row + 1] - a.indices.base; ++k)
          key = std::min(key, inspector.check_entry(row, k));
      }
      keys[range] = key;
    });
    return inspector.explain(std::ranges::min(keys));
  });
}

template <class T> CgWeight cg_weigh(const T* v, const Real<T>* diagonal, Index count) {
  CgWeight weight;
  for (Index i = 0; i < count; ++i) {
    if (!std::isfinite(std::real(v[i])) || !std::isfinite(std::imag(v[i]))) return {.non_finite = i};
    const Real<T> size = std::max(std::abs(std::real(v[i])), std::abs(std::imag(v[i])));
    if (size > 0) weight.exponent = std::max(weight.exponent, std::ilogb(size) - std::ilogb(diagonal[i]) / 2);
  }
  return weight;
}

template <class T> void csr_residual(const CsrPlan& a, const T* values, const T* x, const T* b, T* r) {
  const int base = a.indices.base;
  parallel_rows(a, [&](Index, Index first, Index last) {
    a.indices.visit([&](const auto* offsets, const auto* columns) {
      for (Index i = first; i < last; ++i) {
        const Index k = offsets[i] - base;
        r[i] = row_residual(columns + k, values + k, offsets[i + 1] - offsets[i], x, base, b[i]);
      }
    });
  });
}

template <class T> CgScalars cg_iterate(const CsrPlan& a, const T* values, CgVectorsOf<T> v, CgScalars scalars) {
  std::vector<Pair> sums(range_count(a));
  const auto total = [&] { return std::accumulate(sums.begin(), sums.end(), Pair{}); };
  while (scalars.status == CgScalars::Status::running) {
    const auto alpha = static_cast<Real<T>>(scalars.alpha);
    parallel_rows(a, [&](Index range, Index first, Index last) {
      vectorized([&] { sums[range] = update_residual<T>(v, alpha, scalars.unit, first, last); });
    });
    scalars.take_residual(total().real(), total().imag());
    parallel_rows(a, [v, alpha, beta = static_cast<Real<T>>(scalars.beta)](Index, Index first, Index last) {
#pragma omp simd
      for (Index i = first; i < last; ++i) {
        v.x[i] += alpha * v.p[i];
        v.p[i] = v.z[i] + beta * v.p[i];
      }
    });
    if (scalars.status != CgScalars::Status::running) break;
    parallel_rows(a, [&](Index range, Index first, Index last) {
      double curvature = 0;
      a.indices.visit([&](const auto* offsets, const auto* columns) {
        multiply_rows<false>(offsets, columns, a.indices.base, values, v.p, first, last, [&](Index row, T sum) {
          v.q[row] = sum;
          curvature += real_product(v.p[row], sum);
        });
      });
      sums[range] = curvature;
    });
    scalars.take_curvature(total().real());
  }
  return scalars;
}

PLUMBLINE_PROVIDE(cpu, cg_weigh);
PLUMBLINE_PROVIDE(cpu, csr_residual);
PLUMBLINE_PROVIDE(cpu, cg_iterate);

}  // namespace plumbline::backend::cpu
