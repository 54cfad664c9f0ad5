execute_process(COMMAND ${Python3_EXECUTABLE} -c "import pytest, scipy" RESULT_VARIABLE lacks_packages ERROR_QUIET)
if(NOT TARGET plumbline_python OR lacks_packages)
  message(STATUS "No Python package, pytest or SciPy. Left out: the Python tests.")
  return()
endif()

add_test(NAME Python.Package COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Python.Package PROPERTIES
  ENVIRONMENT_MODIFICATION "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin")
