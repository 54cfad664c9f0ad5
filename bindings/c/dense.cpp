// Dense arrays and their operations in the C API.
#include "c/call.hpp"

#include <plumbline/least_squares.hpp>
#include <plumbline/product.hpp>
#include <plumbline/triangular.hpp>

#include <cstddef>
#include <cstring>
#include <utility>

namespace pl = plumbline;
using pl::c::Call;
using pl::c::guarded;

plumbline_array plumbline_matrix(plumbline_type type, const void* data, int64_t rows, int64_t columns,
                                 plumbline_order order) {
  return {data, rows, columns, std::max<int64_t>(1, order == PLUMBLINE_ROW_MAJOR ? columns : rows), type, order, 0};
}

plumbline_array plumbline_transposed(plumbline_array a) {
  std::swap(a.rows, a.columns);
  // An order that is neither stays so, and is refused where the array is used.
  a.order = static_cast<plumbline_order>(a.order ^ PLUMBLINE_ROW_MAJOR ^ PLUMBLINE_COLUMN_MAJOR);
  return a;
}

plumbline_array plumbline_adjoint(plumbline_array a) {
  a.conjugated = a.conjugated == 0 ? 1 : 0;
  return plumbline_transposed(a);
}

plumbline_scalar plumbline_real(double value) { return {value, 0}; }

plumbline_status plumbline_least_squares(plumbline_device device, plumbline_array a, plumbline_array b,
                                         plumbline_array x, const double* rank_tolerance, plumbline_fit* fit) {
  return guarded([&] {
    Call call("least_squares", device);
    pl::LeastSquaresOptions options;
    if (rank_tolerance != nullptr) options.rank_tolerance = *rank_tolerance;
    pl::LeastSquaresInfo info;
    call.with_type_of({"A", a}, [&]<class T>(T) {
      const auto matrix = call.input<T>({"A", a});
      const auto sides = call.input<T>({"b", b});
      call.finish<T>({"x", x}, Call::Output::written,
                     [&](const auto& out) { info = pl::least_squares(matrix, sides, out, options); });
    });
    if (fit != nullptr) *fit = pl::c::to_fit(info);
  });
}

#undef plumbline_least_squares
/// For programs built with release 0.1.0.
extern "C" PLUMBLINE_EXPORT plumbline_status plumbline_least_squares(plumbline_device device, plumbline_array a,
                                                                     plumbline_array b, plumbline_array x,
                                                                     const double* rank_tolerance, void* short_fit) {
  plumbline_fit fit;
  const plumbline_status status = plumbline_least_squares_v2(device, a, b, x, rank_tolerance, &fit);
  if (status == PLUMBLINE_OK && short_fit != nullptr)
    std::memcpy(short_fit, &fit, offsetof(plumbline_fit, error_bound));
  return status;
}

plumbline_status plumbline_transpose(plumbline_device device, plumbline_array a, plumbline_array result) {
  return guarded([&] {
    Call call("transpose", device);
    call.with_type_of({"a", a}, [&]<class T>(T) {
      const auto source = call.input<T>({"a", a});
      call.finish<T>({"result", result}, Call::Output::written, [&](const auto& out) { pl::transpose(source, out); });
    });
  });
}

plumbline_status plumbline_add(plumbline_device device, plumbline_scalar alpha, plumbline_array a,
                               plumbline_scalar beta, plumbline_array b, plumbline_array c) {
  return guarded([&] {
    Call call("add", device);
    call.with_type_of({"a", a}, [&]<class T>(T) {
      const auto first = call.input<T>({"a", a});
      const auto second = call.input<T>({"b", b});
      call.finish<T>({"c", c}, Call::Output::may_be_an_input, [&](const auto& out) {
        pl::add(call.scalar<T>("alpha", alpha), first, call.scalar<T>("beta", beta), second, out);
      });
    });
  });
}

plumbline_status plumbline_solve(plumbline_device device, plumbline_array t, plumbline_triangle triangle,
                                 plumbline_diagonal diagonal, plumbline_array b, plumbline_array x) {
  return guarded([&] {
    Call call("solve", device);
    call.require_among("triangle", triangle, PLUMBLINE_FIND_TRIANGLE, PLUMBLINE_UPPER,
                       "PLUMBLINE_FIND_TRIANGLE, PLUMBLINE_LOWER or PLUMBLINE_UPPER");
    const pl::Diagonal kind = call.diagonal(diagonal);
    call.with_type_of({"T", t}, [&]<class T>(T) {
      const auto square = call.input<T>({"T", t});
      const auto sides = call.input<T>({"b", b});
      auto matrix = triangle == PLUMBLINE_FIND_TRIANGLE ? pl::triangular(square) : pl::lower(square);
      if (triangle == PLUMBLINE_UPPER) matrix.triangle = pl::Triangle::upper;
      matrix.diagonal = kind;
      call.finish<T>({"x", x}, Call::Output::may_be_an_input, [&](const auto& out) { pl::solve(matrix, sides, out); });
    });
  });
}

plumbline_status plumbline_multiply_dense(plumbline_device device, plumbline_scalar alpha, plumbline_array a,
                                          plumbline_array x, plumbline_scalar beta, plumbline_array y) {
  return guarded([&] {
    Call call("multiply_dense", device);
    call.with_type_of({"A", a}, [&]<class T>(T) {
      const auto matrix = call.input<T>({"A", a});
      call.product<T>(alpha, x, beta, y, [&](const auto& vectors, const auto& out, const auto& scaling) {
        pl::multiply(matrix, vectors, out, scaling);
      });
    });
  });
}

plumbline_status plumbline_dot(plumbline_device device, plumbline_array x, plumbline_array y,
                               plumbline_scalar* result) {
  return guarded([&] {
    Call call("dot", device);
    call.require_result(result);
    call.with_type_of({"x", x}, [&]<class T>(T) {
      const T sum = pl::dot(call.vector("x", call.input<T>({"x", x})), call.vector("y", call.input<T>({"y", y})));
      *result = {std::real(sum), std::imag(sum)};
    });
  });
}

plumbline_status plumbline_norm(plumbline_device device, plumbline_array x, double* result) {
  return guarded([&] {
    Call call("norm", device);
    call.require_result(result);
    call.with_type_of({"x", x}, [&]<class T>(T) { *result = pl::norm(call.input<T>({"x", x})); });
  });
}
