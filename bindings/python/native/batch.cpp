// Batches. Their numbers for each member stay with the library until Python asks for them.
#include "call.hpp"
#include "functions.hpp"
#include "members.hpp"

#include <plumbline/batch_least_squares.hpp>
#include <plumbline/batch_solve.hpp>
#include <plumbline/transpose.hpp>

namespace plumbline::python {
namespace {

/// They lie without gaps, member after member, and are complete.
constexpr Capsule<MatrixView<const double>> numbers_capsule{"plumbline.numbers"};

template <int Rank> PyObject* wrap_numbers(const Operand<double, Rank>& numbers) {
  return numbers_capsule.wrap(MatrixView<const double>(numbers.dense()));
}

template <class T> struct Systems {
  BatchView<T> a;
  BatchView<T> b;
  BatchView<T> x;
};

/// As in numpy.linalg, b is a vector only if it has one dimension. x is contiguous, and has the shape of the batch.
template <class T> Systems<T> systems(const Tensor& a, const Tensor& b, const Tensor& x, Device device) {
  const int own = b.dimensions() == 1 ? 1 : 2;
  std::vector<Index> shape;
  for (int axis = own + 1; axis <= x.dimensions(); ++axis) shape.push_back(x.extent(axis));
  const bool is_empty = x.extent(1) == 0 || x.extent(own) == 0;
  Tensor::require(is_empty || batch_axes(x, own, shape).size() == 1, "for the result has gaps");
  return {members<T>(a, 2, shape, device), members<T>(b, own, shape, device), members<T>(x, own, shape, device)};
}

OnFailure on_failure(int marks) { return marks ? OnFailure::mark : OnFailure::raise; }

// Nobody sees x after an error, so the library may write straight to it.
constexpr bool x_is_users = false;

}  // namespace

PyObject* solve_many(PyObject*, PyObject* arguments) {
  Queue queue;
  Tensor a;
  Tensor b;
  Tensor x;
  int is_definite = 0;
  int marks = 0;
  if (!PyArg_ParseTuple(arguments, "O&O&O&O&pp", Queue::parse, &queue, Tensor::parse, &a, Tensor::parse, &b,
                        Tensor::parse, &x, &is_definite, &marks))
    return nullptr;
  queue.waits = true;
  const auto structure = is_definite ? detail::BatchStructure::positive_definite : detail::BatchStructure::general;
  std::optional<BatchInfo> info;
  const bool done = run_typed(queue, a, [&]<class T>(T, Device device) {
    const Systems<T> all = systems<T>(a, b, x, device);
    info = detail::solve_batch(all.a.stack(), structure, Diagonal::stored, all.b.stack(), all.x.stack(), x_is_users,
                               {on_failure(marks)});
  });
  if (!done || !info) return nullptr;
  return Py_BuildValue("dnN", info->error_bound, std::ssize(info->failures), wrap_numbers(info->error_bounds));
}

PyObject* fit_many(PyObject*, PyObject* arguments) {
  Queue queue;
  Tensor a;
  Tensor b;
  Tensor x;
  std::optional<double> rank_tolerance;
  int marks = 0;
  if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&p", Queue::parse, &queue, Tensor::parse, &a, Tensor::parse, &b,
                        Tensor::parse, &x, parse_optional_real, &rank_tolerance, &marks))
    return nullptr;
  queue.waits = true;
  std::optional<BatchLeastSquaresInfo> info;
  const bool done = run_typed(queue, a, [&]<class T>(T, Device device) {
    const Systems<T> all = systems<T>(a, b, x, device);
    info =
        detail::fit_batch(all.a.stack(), all.b.stack(), all.x.stack(), x_is_users, {on_failure(marks), rank_tolerance});
  });
  if (!done || !info) return nullptr;
  return Py_BuildValue("dnlNNN", info->error_bound, std::ssize(info->failures), info->rank,
                       wrap_numbers(info->error_bounds), wrap_numbers(info->ranks), wrap_numbers(info->residual_norms));
}

PyObject* copy_numbers(PyObject*, PyObject* arguments) {
  Queue queue;
  PyObject* capsule = nullptr;
  Tensor target;
  if (!PyArg_ParseTuple(arguments, "O&OO&", Queue::parse, &queue, &capsule, Tensor::parse, &target)) return nullptr;
  const auto* numbers = numbers_capsule.open(capsule);
  if (numbers == nullptr) return nullptr;
  // The stream of the solve may be another, or gone, so only a wait shows when its memory is free.
  queue.waits = true;
  const bool done = run(queue, target, [&](Device device) {
    copy(view(device, numbers->data(), numbers->size()), target.vector<double>(device));
  });
  return done ? Py_NewRef(Py_None) : nullptr;
}

}  // namespace plumbline::python
