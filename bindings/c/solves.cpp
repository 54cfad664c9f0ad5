// Square solves, conjugate gradients and regression in the C API.
#include "c/handles.hpp"

#include <plumbline/plumbline.hpp>

namespace plumbline::c {
namespace {

/// Solves with a(T{}), where T is `type`, which b and x must have too.
template <class MakeOperator>
void solve_with(Call& call, plumbline_type type, plumbline_array b, plumbline_array x, plumbline_accuracy* accuracy,
                MakeOperator a) {
  SolveInfo info;
  call.with_type("A", type, [&]<class T>(T zero) {
    const auto matrix = a(zero);
    const auto sides = call.input<T>({"b", b});
    call.finish<T>({"x", x}, Call::Output::may_be_an_input, [&](const auto& out) { info = solve(matrix, sides, out); });
  });
  if (accuracy != nullptr) *accuracy = {info.error_bound, info.condition};
}

/// The kind of matrix that an operation needs, out of the handle.
template <class Sparse> const Sparse& kind_in(const Call& call, const plumbline_sparse& a, const char* otherwise) {
  const auto* matrix = std::any_cast<Sparse>(&a.matrix);
  if (matrix == nullptr) call.checks().fail(ErrorCode::invalid_argument, "{}", otherwise);
  return *matrix;
}

plumbline_status create_factors(bool definite, plumbline_device device, plumbline_array a, plumbline_factors** result) {
  if (result != nullptr) *result = nullptr;
  return guarded([&] {
    Call call(definite ? "cholesky" : "lu", device);
    call.require_result(static_cast<void*>(result));
    call.with_type_of({"A", a}, [&]<class T>(T) {
      const auto matrix = call.input<T>({"A", a});
      const Factors<T> factors = definite ? cholesky(matrix) : lu(matrix);
      *result = new plumbline_factors{device, a.type, factors};
    });
  });
}

}  // namespace
}  // namespace plumbline::c

namespace pl = plumbline;
using pl::c::Call;
using pl::c::guarded;

plumbline_status plumbline_solve_general(plumbline_device device, plumbline_array a, plumbline_array b,
                                         plumbline_array x, plumbline_accuracy* accuracy) {
  return guarded([&] {
    Call call("solve_general", device);
    pl::c::solve_with(call, a.type, b, x, accuracy, [&]<class T>(T) { return call.kept_input<T>({"A", a}); });
  });
}

plumbline_status plumbline_solve_positive_definite(plumbline_device device, plumbline_array a, plumbline_array b,
                                                   plumbline_array x, plumbline_accuracy* accuracy) {
  return guarded([&] {
    Call call("solve_positive_definite", device);
    pl::c::solve_with(call, a.type, b, x, accuracy,
                      [&]<class T>(T) { return pl::positive_definite(call.kept_input<T>({"A", a})); });
  });
}

plumbline_status plumbline_lu(plumbline_device device, plumbline_array a, plumbline_factors** result) {
  return pl::c::create_factors(false, device, a, result);
}

plumbline_status plumbline_cholesky(plumbline_device device, plumbline_array a, plumbline_factors** result) {
  return pl::c::create_factors(true, device, a, result);
}

void plumbline_factors_destroy(plumbline_factors* factors) { delete factors; }

plumbline_status plumbline_solve_factored(const plumbline_factors* a, plumbline_form form, plumbline_array b,
                                          plumbline_array x, plumbline_accuracy* accuracy) {
  return guarded([&] {
    Call call = pl::c::call_on("solve_factored", a);
    pl::c::require_form(call, form);
    pl::c::solve_with(call, a->type, b, x, accuracy, [&]<class T>(T) {
      return pl::c::in_form(std::any_cast<const pl::Factors<T>&>(a->factors), form);
    });
  });
}

plumbline_status plumbline_solve_band(const plumbline_sparse* a, plumbline_form form, plumbline_array b,
                                      plumbline_array x, plumbline_accuracy* accuracy) {
  return guarded([&] {
    Call call = pl::c::call_on("solve_band", a);
    pl::c::require_form(call, form);
    pl::c::solve_with(call, a->type, b, x, accuracy, [&]<class T>(T) {
      constexpr auto otherwise = "A is a CSR matrix; make it as a band, or call plumbline_conjugate_gradient";
      return pl::c::in_form(pl::c::kind_in<pl::BandMatrix<T>>(call, *a, otherwise), form);
    });
  });
}

plumbline_status plumbline_conjugate_gradient(const plumbline_sparse* a, plumbline_array b, plumbline_array x,
                                              const plumbline_iteration_options* options,
                                              plumbline_iteration* iteration) {
  return guarded([&] {
    Call call = pl::c::call_on("conjugate_gradient", a);
    const plumbline_iteration_options given = options != nullptr ? *options : plumbline_iteration_options{};
    pl::ConjugateGradientInfo info;
    call.with_type("A", a->type, [&]<class T>(T) {
      const auto& matrix = pl::c::kind_in<pl::CsrMatrix<T>>(call, *a, "A is a band matrix; call plumbline_solve_band");
      const auto side = call.vector("b", call.input<T>({"b", b}));
      pl::ConjugateGradientOptions<T> chosen;
      if (given.tolerance != 0) chosen.tolerance = given.tolerance;
      if (given.max_iterations != 0) chosen.max_iterations = given.max_iterations;
      if (given.starts_from_x != 0) chosen.initial_guess.emplace(call.vector("x", call.input<T>({"x", x})));
      call.finish<T>({"x", x}, Call::Output::may_be_an_input, [&](const auto& out) {
        info = pl::conjugate_gradient(matrix, side, call.vector("x", out), chosen);
      });
    });
    if (iteration != nullptr) *iteration = {info.iterations, info.relative_residual};
  });
}

plumbline_status plumbline_regress(plumbline_device device, plumbline_array a, plumbline_array y, plumbline_array x,
                                   const plumbline_regression_options* options, plumbline_regression* regression) {
  return guarded([&] {
    Call call("regress", device);
    const plumbline_regression_options given = options != nullptr ? *options : plumbline_regression_options{};
    call.with_type_of({"A", a}, [&]<class T>(T) {
      using Real = decltype(std::abs(T{}));
      const auto matrix = call.kept_input<T>({"A", a});
      const auto side = call.vector("y", call.kept_input<T>({"y", y}));
      pl::RegressionOptions<T> chosen{.ridge = given.ridge, .covariance = given.covariance != nullptr};
      if (given.rank_tolerance != nullptr) chosen.rank_tolerance = *given.rank_tolerance;
      if (given.weights != nullptr) {
        chosen.weights.emplace(call.vector("weights", call.kept_input<Real>({"weights", *given.weights})));
      }
      // All outputs are checked before any is written.
      const auto solution = call.output<T>({"x", x}, a.columns, 1);
      std::optional<pl::MatrixView<Real>> errors;
      std::optional<pl::MatrixView<T>> covariance;
      if (given.standard_errors != nullptr)
        errors = call.output<Real>({"standard_errors", *given.standard_errors}, a.columns, 1);
      if (chosen.covariance) covariance = call.output<T>({"covariance", *given.covariance}, a.columns, a.columns);

      const pl::RegressionResult<T> result = pl::regress(matrix, side, chosen);
      pl::copy(result.x, solution.column(0));
      if (errors) pl::copy(result.standard_errors, errors->column(0));
      if (covariance) pl::copy(result.covariance, *covariance);
      call.device().synchronize();
      if (regression != nullptr) {
        *regression = {pl::c::to_fit(result), result.degrees_of_freedom, result.residual_standard_deviation};
      }
    });
  });
}
