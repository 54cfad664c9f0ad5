find_package(GTest REQUIRED)
include(GoogleTest)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(PLUMBLINE_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
  "Public data sets (matrices/, nist/). The tests that read them are skipped without them")

add_subdirectory(model)
add_subdirectory(library)
