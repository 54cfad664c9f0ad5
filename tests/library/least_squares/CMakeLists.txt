target_sources(library_test PRIVATE accuracy_test.cpp certified_test.cpp interface_test.cpp reference.cpp
  streaming_test.cpp)
target_link_libraries(library_test PRIVATE plumbline_io plumbline_lapack)
set_source_files_properties(certified_test.cpp TARGET_DIRECTORY library_test
  PROPERTIES COMPILE_DEFINITIONS PLUMBLINE_TEST_DATA="${PLUMBLINE_TEST_DATA}")
