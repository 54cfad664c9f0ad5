set(environment
  SOURCE_DIR=${PROJECT_SOURCE_DIR} BINARY_DIR=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND}
  HAS_CHECKER=$<BOOL:${PLUMBLINE_HAS_CUDA}> HAS_FORTRAN=$<TARGET_EXISTS:plumbline_fortran>
  CMAKE_GENERATOR=${CMAKE_GENERATOR} CUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
if(NOT PLUMBLINE_SANITIZE)  # a sanitized library serves only sanitized programs
  add_python_test(Package.Installed installed_test.py ${environment})
  add_python_test(Package.FetchContent fetch_content_test.py ${environment})
  set_tests_properties(Package.Installed Package.FetchContent PROPERTIES COST 100)  # the longest start first
endif()
