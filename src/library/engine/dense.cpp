// gbmv, geam, trsm, trsv and gels on the library, whose own checks of bounds, alignment and overlap come before any
// write.
#include "library/backend/product.hpp"
#include "library/cuda/elementwise/late_scalars.hpp"
#include "library/cuda/triangular/tuning.hpp"
#include "library/engine/operations.hpp"
#include "library/operations/layout.hpp"
#include "library/operations/triangular.hpp"

#include <plumbline/plumbline.hpp>

namespace plumbline::engine {
namespace {

using detail::strided;
using model::Op;

/// Unlike a Matrix, it may be released during a graph's capture.
template <class T> struct Scratch {
  Scratch(Device device, Index rows, Index columns)
      : memory(device.backend(), rows, columns),
        view(detail::Dense<T>{device, nullptr, memory.data, rows, columns, 1, rows}) {}

  backend::Temporary<T> memory;
  MatrixView<T> view;
};

template <class Matrix> Matrix applied(Op op, const Matrix& a) {
  if (op == Op::none) return a;
  return op == Op::transpose ? Matrix(transposed(a)) : Matrix(adjoint(a));
}

template <class T> MatrixView<T> view_of(Device device, const Footprint& a) {
  return view(device, pointer_to<T>(a.address), a.rows, a.columns,
              Strides{a.row_stride, a.columns == 1 ? a.rows : a.column_stride});
}

/// A scalar that kernels read while they write `result`.
template <class T> const T* on_gpu(Device device, const offer::Scalar& scalar, const Footprint& result) {
  const Footprint cell = model::strided(pointer_to<T>(scalar.address), sizeof(T), 1, 1);
  if (model::overlap(cell, result)) throw Error(ErrorCode::overlap, "a scalar is part of the result");
  return view_of<T>(device, cell).data();
}

/// A large solve calls gemm between its steps. If there is no memory for that, better learn it before the first.
template <class T> void rehearse_gemm(Device device, Index order, backend::In<T> b) {
  namespace tuning = backend::cuda::tuning::solve;
  if (order <= tuning::most_direct_order<T> || b.rows * b.columns <= tuning::most_direct_elements<T>) return;
  const backend::Temporary<T> product(device.backend(), 1, 1);
  const auto element = backend::In<T>::packed(b.data, 1, 1);
  backend::multiply<T>(device.backend(), 1, element, element, 0, product);
}

}  // namespace

template <class T> Verdict run(const offer::BandProduct& product, Device device) {
  const BandMatrix<T> matrix = applied(
      product.op, BandMatrix<T>::view(device, pointer_to<T>(product.array), product.a.rows, product.a.columns,
                                      {product.lower, product.upper}, Order::column_major, product.leading_dimension));
  const auto x = view_of<T>(device, product.x);
  const auto y = view_of<T>(device, product.y);
  if (product.alpha.value) {
    if (product.alpha.value == 0.0) return Verdict::no_faster;
    multiply(matrix, x, y, {as<T>(*product.alpha.value), as<T>(product.beta.value.value_or(0))});
  } else if constexpr (PLUMBLINE_HAS_GPU_BACKEND) {
    if (model::overlap(product.a, product.y) || model::overlap(product.x, product.y)) return Verdict::bad_arguments;
    const T* alpha = on_gpu<T>(device, product.alpha, product.y);
    const T* beta = on_gpu<T>(device, product.beta, product.y);
    const Scratch<T> sums(device, y.rows(), 1);
    multiply(matrix, x, sums.view);
    backend::cuda::update<T>(*device.backend().context(), alpha, sums.memory, beta, strided(y.dense()));
  }
  return Verdict::replaced;
}

template <class T> Verdict run(const offer::Sum& sum, Device device) {
  using Input = MatrixView<const T>;
  const auto c = view_of<T>(device, sum.c);
  const auto input = [&](const offer::Sum::Term& term) {
    return term.scalar == 0.0 ? Input(c) : applied<Input>(term.op, view_of<T>(device, term.matrix));
  };
  add<T, 2>(as<T>(sum.first.scalar), input(sum.first), as<T>(sum.second.scalar), input(sum.second), c);
  return Verdict::replaced;
}

template <class T> Verdict run(const offer::TriangularSolve& system, Device device) {
  using backend::cuda::Context;
  if (system.alpha.value == 0.0) return Verdict::no_faster;
  const TriangularView<T> stored{view_of<T>(device, system.a), system.lower ? Triangle::lower : Triangle::upper,
                                 system.unit ? Diagonal::unit : Diagonal::stored};
  const detail::Dense<T> b = view_of<T>(device, system.b).dense();
  if (model::overlap(system.a, system.b)) return Verdict::bad_arguments;
  // The CPU's kernel answers a zero pivot with NaN throughout.
  for (Index i = 0; !device.is_gpu() && !system.unit && i < system.a.rows; ++i)
    if (*pointer_to<T>(system.a.at(i, i)) == T{}) return Verdict::bad_data;
  [[maybe_unused]] const T* late_alpha = system.alpha.value ? nullptr : on_gpu<T>(device, system.alpha, system.b);
  [[maybe_unused]] Context* const gpu = device.backend().context();
  if (device.is_gpu()) rehearse_gemm<T>(device, system.a.rows, strided(b));

  const Index launched = Context::launches;
  try {
    if constexpr (PLUMBLINE_HAS_GPU_BACKEND)
      if (late_alpha) backend::cuda::update<T>(*gpu, late_alpha, strided(b), nullptr, strided(b));
    detail::solve_reporting<T>(detail::Reporting::none, applied(system.op, stored), b, b, 2,
                               {system.from_right ? Side::right : Side::left, as<T>(system.alpha.value.value_or(1))});
    // With alpha = 0 the triangle may hold anything.
    if constexpr (PLUMBLINE_HAS_GPU_BACKEND)
      if (late_alpha) backend::cuda::clear_if_zero<T>(*gpu, late_alpha, strided(b));
  } catch (const std::exception& error) {
    if (Context::launches == launched) throw;
    throw std::runtime_error(std::string("the right-hand sides are half solved: ") + error.what());
  }
  return Verdict::replaced;
}

template <class T> Verdict run(const offer::LeastSquares& fit, Device device) {
  const auto a = view_of<T>(device, fit.a);
  const auto b = view_of<T>(device, fit.b);
  const auto x = view_of<T>(device, fit.x);
  backend::Backend& backend = device.backend();
  backend.check_reachable(pointer_to<int>(fit.info), 0, sizeof(int));

  // cuSOLVER has no test of rank, so only a matrix that is singular to working precision is left to it.
  const double tolerance = std::max<double>(16 * std::numeric_limits<backend::Real<T>>::epsilon(),
                                            a.rows() * std::numeric_limits<double>::epsilon());
  const Scratch<T> solution(device, x.rows(), x.columns());
  if (least_squares(a, b, solution.view, {tolerance}).rank < a.columns()) return Verdict::bad_data;
  copy(solution.view, x);
  const int success = 0;
  backend.upload(pointer_to<int>(fit.info), &success, sizeof success);  // It waits, as cuSOLVER does.
  *pointer_to<int>(fit.iterations) = 1;
  return Verdict::replaced;
}

#define PLUMBLINE_INSTANTIATE(T)                                  \
  template Verdict run<T>(const offer::BandProduct&, Device);     \
  template Verdict run<T>(const offer::Sum&, Device);             \
  template Verdict run<T>(const offer::TriangularSolve&, Device); \
  template Verdict run<T>(const offer::LeastSquares&, Device);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::engine
