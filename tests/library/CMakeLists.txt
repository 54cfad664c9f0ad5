add_library(library_support STATIC placed.cpp suite.cpp table.cpp)
target_include_directories(library_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(library_support PUBLIC plumbline plumbline_settings fmt::fmt GTest::gtest)
target_compile_options(library_support PUBLIC -O1)

add_executable(library_test
  product.cpp workload.cpp
  band_test.cpp building_blocks_test.cpp csr_test.cpp huge_test.cpp matrix_test.cpp solve_test.cpp threads_test.cpp
  transpose_test.cpp)
target_link_libraries(library_test PRIVATE library_support GTest::gtest_main Threads::Threads)
if(PLUMBLINE_HAS_CUDA)
  target_sources(library_test PRIVATE cuda_test.cpp)
  target_link_libraries(library_test PRIVATE CUDA::cudart_static)
endif()

add_test(NAME library.cpu COMMAND library_test --gtest_brief=1 --gtest_filter=-Gpu*)
add_test(NAME library.gpu COMMAND library_test --gtest_brief=1 --gtest_filter=Gpu*)
set_tests_properties(library.gpu PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
# One test asks for more memory than there is.
set_tests_properties(library.cpu library.gpu PROPERTIES ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1)

add_subdirectory(least_squares)
