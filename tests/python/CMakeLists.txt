if(NOT TARGET plumbline_python)
  message(STATUS "No Python package. Left out: the Python tests.")
  return()
endif()

add_test(NAME Python.Package COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Python.Package PROPERTIES SKIP_REGULAR_EXPRESSION "No module named '?(pytest|numpy|scipy)'?\n"
  ENVIRONMENT_MODIFICATION "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin")
