find_package(GTest REQUIRED)
include(GoogleTest)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(PLUMBLINE_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
  "Public data sets (matrices/, nist/). The tests that read them are skipped without them")

# Runs a unittest file. A skip in it marks the whole file as skipped, so what may skip gets a file of its own.
function(add_python_test name script)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} -v)
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=" ENVIRONMENT "${ARGN}")
endfunction()

add_subdirectory(model)
add_subdirectory(library)
add_subdirectory(io)
add_subdirectory(cli)
add_subdirectory(bindings)
add_subdirectory(adapters)
add_subdirectory(package)
add_subdirectory(fuzz)
add_subdirectory(docs)
add_subdirectory(netlib)
add_subdirectory(bench)
if(PLUMBLINE_HAS_CUDA)
  add_subdirectory(checker)
  add_subdirectory(explain)
  add_subdirectory(redirect)
endif()
