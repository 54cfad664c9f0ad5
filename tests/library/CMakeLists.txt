add_library(library_support STATIC placed.cpp suite.cpp table.cpp)
target_include_directories(library_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(library_support PUBLIC plumbline plumbline_settings fmt::fmt GTest::gtest)
target_compile_options(library_support PUBLIC -O1)

add_executable(library_test
  product.cpp workload.cpp
  assignment_test.cpp band_test.cpp building_blocks_test.cpp checked_band_test.cpp csr_test.cpp faults_test.cpp
  huge_test.cpp matrix_test.cpp solve_test.cpp threads_test.cpp transpose_test.cpp)
target_link_libraries(library_test PRIVATE library_support GTest::gtest_main Threads::Threads)
if(PLUMBLINE_HAS_CUDA)
  target_sources(library_test PRIVATE
    block_cache_test.cpp cuda_lifetime_test.cpp cuda_test.cpp ${PROJECT_SOURCE_DIR}/src/cuda/block_cache.cpp)
  target_link_libraries(library_test PRIVATE CUDA::cudart_static)
endif()

add_test(NAME library.cpu COMMAND library_test --gtest_brief=1 --gtest_filter=-Gpu*)
add_test(NAME library.gpu COMMAND library_test --gtest_brief=1 --gtest_filter=Gpu*)
set_tests_properties(library.gpu PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
# One test asks for more memory than there is.
set_tests_properties(library.cpu library.gpu PROPERTIES ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1)

add_library(fake_driver SHARED fake_driver.c)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake_driver)
add_executable(gpu_pointers_test gpu_pointers_test.cpp)
target_compile_definitions(gpu_pointers_test PRIVATE PLUMBLINE_FAKE_DRIVER="$<TARGET_FILE:fake_driver>")
target_link_libraries(gpu_pointers_test PRIVATE library_support GTest::gtest_main ${CMAKE_DL_LIBS})
add_dependencies(gpu_pointers_test fake_driver)
add_test(NAME library.gpu_pointers COMMAND gpu_pointers_test --gtest_brief=1)

add_subdirectory(least_squares)
add_subdirectory(oracle)
