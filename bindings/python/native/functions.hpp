// The functions of plumbline._native. _native.pyi has their arguments and results.
#pragma once

#include <Python.h>

namespace plumbline::python {

PyObject* solve_one(PyObject*, PyObject* arguments);
PyObject* fit_one(PyObject*, PyObject* arguments);
PyObject* regress_one(PyObject*, PyObject* arguments);

PyObject* solve_many(PyObject*, PyObject* arguments);
PyObject* fit_many(PyObject*, PyObject* arguments);
PyObject* copy_numbers(PyObject*, PyObject* arguments);

PyObject* factor(PyObject*, PyObject* arguments);
PyObject* solve_factored(PyObject*, PyObject* arguments);

PyObject* clear_band(PyObject*, PyObject* arguments);
PyObject* set_diagonal(PyObject*, PyObject* arguments);
PyObject* solve_band(PyObject*, PyObject* arguments);

PyObject* solve_sparse(PyObject*, PyObject* arguments);

}  // namespace plumbline::python
