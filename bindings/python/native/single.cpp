// One dense problem.
#include "call.hpp"
#include "functions.hpp"

#include <plumbline/regression.hpp>
#include <plumbline/solve.hpp>
#include <plumbline/transpose.hpp>

namespace plumbline::python {
namespace {

PyObject* list_of(const std::vector<double>& numbers) {
  PyObject* list = PyList_New(std::ssize(numbers));
  for (Index i = 0; list != nullptr && i < std::ssize(numbers); ++i) {
    PyObject* number = PyFloat_FromDouble(numbers[i]);
    if (number == nullptr || PyList_SetItem(list, i, number) != 0) Py_DecRef(std::exchange(list, nullptr));
  }
  return list;
}

}  // namespace

PyObject* solve_one(PyObject*, PyObject* arguments) {
  Queue queue;
  Tensor a;
  Tensor b;
  Tensor x;
  int is_definite = 0;
  if (!PyArg_ParseTuple(arguments, "O&O&O&O&p", Queue::parse, &queue, Tensor::parse, &a, Tensor::parse, &b,
                        Tensor::parse, &x, &is_definite))
    return nullptr;
  SolveInfo info;
  const bool done = run_typed(queue, a, [&]<class T>(T, Device device) {
    const auto matrix = a.matrix<T>(device);
    const auto sides = b.matrix<T>(device);
    const auto solution = x.matrix<T>(device);
    info = is_definite ? solve(positive_definite(matrix), sides, solution) : solve(matrix, sides, solution);
  });
  return done ? Py_BuildValue("dd", info.error_bound, info.condition) : nullptr;
}

PyObject* fit_one(PyObject*, PyObject* arguments) {
  Queue queue;
  Tensor a;
  Tensor b;
  Tensor x;
  LeastSquaresOptions options;
  if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&", Queue::parse, &queue, Tensor::parse, &a, Tensor::parse, &b,
                        Tensor::parse, &x, parse_optional_real, &options.rank_tolerance))
    return nullptr;
  LeastSquaresInfo info;
  const bool done = run_typed(queue, a, [&]<class T>(T, Device device) {
    info = least_squares(a.matrix<T>(device), b.matrix<T>(device), x.matrix<T>(device), options);
  });
  if (!done) return nullptr;
  return Py_BuildValue("ddldN", info.error_bound, info.condition, info.rank, info.residual_norm,
                       list_of(info.residual_norms));
}

PyObject* regress_one(PyObject*, PyObject* arguments) {
  Queue queue;
  Tensor a;
  Tensor y;
  Tensor weights;
  Tensor x;
  Tensor errors;
  Tensor covariance;
  double ridge = 0;
  std::optional<double> rank_tolerance;
  if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&O&O&dO&", Queue::parse, &queue, Tensor::parse, &a, Tensor::parse, &y,
                        Tensor::parse, &weights, Tensor::parse, &x, Tensor::parse, &errors, Tensor::parse, &covariance,
                        &ridge, parse_optional_real, &rank_tolerance))
    return nullptr;
  RegressionInfo info;
  const bool done = run_typed(queue, a, [&]<class T>(T, Device device) {
    using Real = detail::RealOf<T>;
    RegressionOptions<T> options{
        .ridge = ridge, .rank_tolerance = rank_tolerance, .covariance = static_cast<bool>(covariance)};
    if (weights) options.weights.emplace(weights.vector<Real>(device));
    const RegressionResult<T> result = regress(a.matrix<T>(device), y.vector<T>(device), options);
    copy(result.x, x.vector<T>(device));
    copy(result.standard_errors, errors.vector<Real>(device));
    if (covariance) copy(result.covariance, covariance.matrix<T>(device));
    info = static_cast<const RegressionInfo&>(result);
  });
  if (!done) return nullptr;
  return Py_BuildValue("ddlddd", info.error_bound, info.condition, info.rank, info.residual_norm,
                       info.degrees_of_freedom, info.residual_standard_deviation);
}

}  // namespace plumbline::python
