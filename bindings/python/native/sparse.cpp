// Conjugate gradients on the three arrays of a square CSR matrix.
#include "call.hpp"
#include "functions.hpp"

#include <plumbline/conjugate_gradient.hpp>

namespace plumbline::python {
namespace {

template <class T, class Position>
CsrMatrix<T> csr_view(const Tensor& offsets, const Tensor& indices, const Tensor& values, Device device) {
  const Index order = offsets.extent(1) - 1;
  return CsrMatrix<T>::view(device, order, order, std::min(indices.extent(1), values.extent(1)),
                            offsets.contiguous<Position>(device), indices.contiguous<Position>(device),
                            values.contiguous<T>(device));
}

}  // namespace

PyObject* solve_sparse(PyObject*, PyObject* arguments) {
  Queue queue;
  Tensor offsets;
  Tensor indices;
  Tensor values;
  Tensor b;
  Tensor guess;
  Tensor x;
  std::optional<double> tolerance;
  std::optional<Index> max_iterations;
  if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&O&O&O&O&", Queue::parse, &queue, Tensor::parse, &offsets, Tensor::parse,
                        &indices, Tensor::parse, &values, Tensor::parse, &b, Tensor::parse, &guess, Tensor::parse, &x,
                        parse_optional_real, &tolerance, parse_optional_index, &max_iterations))
    return nullptr;
  ConjugateGradientInfo info;
  const bool done = run_typed(queue, b, [&]<class T>(T, Device device) {
    ConjugateGradientOptions<T> options{.max_iterations = max_iterations};
    if (tolerance) options.tolerance = *tolerance;
    if (guess) options.initial_guess.emplace(guess.vector<T>(device));
    const auto a = offsets.holds<std::int32_t>() ? csr_view<T, std::int32_t>(offsets, indices, values, device)
                                                 : csr_view<T, std::int64_t>(offsets, indices, values, device);
    info = conjugate_gradient(a, b.vector<T>(device), x.vector<T>(device), options);
  });
  return done ? Py_BuildValue("ld", info.iterations, info.relative_residual) : nullptr;
}

}  // namespace plumbline::python
