// Square band matrices. Python keeps LAPACK's band array as an array of the user's kind, with a row for each column.
#include "call.hpp"
#include "functions.hpp"

#include <plumbline/band.hpp>
#include <plumbline/transpose.hpp>

namespace plumbline::python {

PyObject* clear_band(PyObject*, PyObject* arguments) {
  Queue queue;
  Tensor packed;
  if (!PyArg_ParseTuple(arguments, "O&O&", Queue::parse, &queue, Tensor::parse, &packed)) return nullptr;
  const bool done = run_typed(queue, packed, [&]<class T>(T, Device device) {
    const auto cells = packed.matrix<T>(device);
    add(T{0}, cells, T{0}, cells, cells);
  });
  return done ? Py_NewRef(Py_None) : nullptr;
}

PyObject* set_diagonal(PyObject*, PyObject* arguments) {
  Queue queue;
  Tensor packed;
  Index upper = 0;
  Index offset = 0;
  Tensor values;
  if (!PyArg_ParseTuple(arguments, "O&O&llO&", Queue::parse, &queue, Tensor::parse, &packed, &upper, &offset,
                        Tensor::parse, &values))
    return nullptr;
  const bool done = run_typed(queue, packed, [&]<class T>(T, Device device) {
    const auto line = packed.matrix<T>(device).column(upper - offset);
    copy(values.vector<T>(device), line.segment(std::max<Index>(offset, 0), values.extent(1)));
  });
  return done ? Py_NewRef(Py_None) : nullptr;
}

PyObject* solve_band(PyObject*, PyObject* arguments) {
  Queue queue;
  Tensor packed;
  Index upper = 0;
  Tensor b;
  Tensor x;
  if (!PyArg_ParseTuple(arguments, "O&O&lO&O&", Queue::parse, &queue, Tensor::parse, &packed, &upper, Tensor::parse, &b,
                        Tensor::parse, &x))
    return nullptr;
  SolveInfo info;
  const bool done = run_typed(queue, packed, [&]<class T>(T, Device device) {
    const Index order = packed.extent(2);
    const Index width = packed.extent(1);
    Tensor::require(order <= 1 || (packed.stride(2) == width && (width == 1 || packed.stride(1) == 1)), "has gaps");
    const auto a = BandMatrix<T>::view(device, packed.data<T>(device), order, order, {width - 1 - upper, upper},
                                       Order::column_major, width);
    info = solve(a, b.matrix<T>(device), x.matrix<T>(device));
  });
  return done ? Py_BuildValue("dd", info.error_bound, info.condition) : nullptr;
}

}  // namespace plumbline::python
