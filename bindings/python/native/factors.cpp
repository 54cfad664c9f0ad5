// LU and Cholesky factors. They outlive a call, and so perhaps its stream: on a GPU they belong to the default one.
#include "call.hpp"
#include "functions.hpp"

#include <plumbline/solve.hpp>

#include <variant>

namespace plumbline::python {
namespace {

using AnyFactors =
    std::variant<Factors<float>, Factors<double>, Factors<std::complex<float>>, Factors<std::complex<double>>>;

constexpr Capsule<AnyFactors> factors_capsule{"plumbline.factors"};

/// Calls action(home) after the work that is queued on `device`, and before any that follows.
template <class Action> void on_default_stream(Device device, const Action& action) {
  if (device.stream() == nullptr) return action(device);
  const Device home = Device::gpu(device.index(), nullptr);
  device.synchronize();
  action(home);
  home.synchronize();
}

}  // namespace

PyObject* factor(PyObject*, PyObject* arguments) {
  Queue queue;
  Tensor a;
  int is_definite = 0;
  if (!PyArg_ParseTuple(arguments, "O&O&p", Queue::parse, &queue, Tensor::parse, &a, &is_definite)) return nullptr;
  std::optional<AnyFactors> factors;
  double condition = 1;
  const bool done = run_typed(queue, a, [&]<class T>(T, Device device) {
    on_default_stream(device, [&](Device home) {
      const Factors<T> made = is_definite ? cholesky(a.matrix<T>(home)) : lu(a.matrix<T>(home));
      condition = made.condition();
      factors.emplace(made);
    });
  });
  return done && factors ? Py_BuildValue("Nd", factors_capsule.wrap(*factors), condition) : nullptr;
}

PyObject* solve_factored(PyObject*, PyObject* arguments) {
  Queue queue;
  PyObject* capsule = nullptr;
  Tensor b;
  Tensor x;
  if (!PyArg_ParseTuple(arguments, "O&OO&O&", Queue::parse, &queue, &capsule, Tensor::parse, &b, Tensor::parse, &x))
    return nullptr;
  const AnyFactors* any = factors_capsule.open(capsule);
  if (any == nullptr) return nullptr;
  SolveInfo info;
  const bool done = run_typed(queue, b, [&]<class T>(T, Device device) {
    const auto& factors = std::get<Factors<T>>(*any);
    const auto sides = b.matrix<T>(factors.device());
    on_default_stream(device, [&](Device home) { info = solve(factors, sides, x.matrix<T>(home)); });
  });
  return done ? Py_BuildValue("dd", info.error_bound, info.condition) : nullptr;
}

}  // namespace plumbline::python
