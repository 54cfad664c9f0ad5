// plumbline._native, on Python's stable ABI. It takes DLPack capsules whose types and shapes Python has settled.
#include "call.hpp"
#include "functions.hpp"

#include <omp.h>
#include <pthread.h>

namespace plumbline::python {
namespace {

PyObject* library_seconds(PyObject*, PyObject*) { return PyFloat_FromDouble(seconds_in_library()); }

PyMethodDef functions[] = {{"solve_one", solve_one, METH_VARARGS, nullptr},
                           {"fit_one", fit_one, METH_VARARGS, nullptr},
                           {"regress_one", regress_one, METH_VARARGS, nullptr},
                           {"solve_many", solve_many, METH_VARARGS, nullptr},
                           {"fit_many", fit_many, METH_VARARGS, nullptr},
                           {"copy_numbers", copy_numbers, METH_VARARGS, nullptr},
                           {"factor", factor, METH_VARARGS, nullptr},
                           {"solve_factored", solve_factored, METH_VARARGS, nullptr},
                           {"clear_band", clear_band, METH_VARARGS, nullptr},
                           {"set_diagonal", set_diagonal, METH_VARARGS, nullptr},
                           {"solve_band", solve_band, METH_VARARGS, nullptr},
                           {"solve_sparse", solve_sparse, METH_VARARGS, nullptr},
                           {"library_seconds", library_seconds, METH_NOARGS, nullptr},
                           {}};

PyModuleDef definition{PyModuleDef_HEAD_INIT, "plumbline._native", nullptr, -1, functions, {}, {}, {}, {}};

}  // namespace
}  // namespace plumbline::python

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python derives the name from the module's.
PyMODINIT_FUNC PyInit__native() {
  // In a child of multiprocessing, GNU OpenMP would wait for ever for the threads of its parent. So they end first.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  PyObject* created = PyModule_Create(&plumbline::python::definition);
  if (created != nullptr && PyModule_AddStringConstant(created, "version", PLUMBLINE_VERSION) != 0)
    Py_DecRef(std::exchange(created, nullptr));
  return created;
}
