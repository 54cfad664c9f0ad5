set(environment
  SOURCE_DIR=${PROJECT_SOURCE_DIR} LIBRARY=$<TARGET_FILE:plumbline> CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER})
add_python_test(Compatibility.Layouts layouts_test.py ${environment})
if(NOT PLUMBLINE_SANITIZE)  # a sanitized library serves only sanitized programs
  add_python_test(Compatibility.Programs programs_test.py ${environment})
endif()

# The tests compile these themselves. This gives editors and the lint their command lines.
add_library(compatibility_sources OBJECT EXCLUDE_FROM_ALL boundary.cpp returned_by_value.cpp)
target_link_libraries(compatibility_sources PRIVATE plumbline)
