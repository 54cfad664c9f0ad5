add_library(library_support STATIC)
plumbline_add_sources(library_support support oracle)
target_include_directories(library_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/include)
target_include_directories(library_support SYSTEM PRIVATE ${PLUMBLINE_GMP_INCLUDE_DIR})
target_link_libraries(library_support PUBLIC plumbline_settings fmt::fmt GTest::gtest
  PRIVATE plumbline_lapack ${PLUMBLINE_GMP_LIBRARY})
# References multiply complex numbers inline.
target_compile_options(library_support PRIVATE -O1 $<$<CXX_COMPILER_ID:GNU>:-fcx-fortran-rules>)

# Makes FOLDER_test, with one test for each back end. Further arguments are the libraries that it links.
function(add_suite folder)
  add_executable(${folder}_test)
  plumbline_add_sources(${folder}_test ${folder})
  target_link_libraries(${folder}_test PRIVATE library_support ${ARGN} GTest::gtest_main Threads::Threads)
  target_compile_definitions(${folder}_test PRIVATE PLUMBLINE_TEST_DATA="${PLUMBLINE_TEST_DATA}")
  # The loops that take time are in support/ and oracle/.
  plumbline_optimise(${folder}_test 0)
  add_test(NAME library.${folder}.cpu COMMAND ${folder}_test --gtest_brief=1 --gtest_filter=-Gpu*)
  add_test(NAME library.${folder}.gpu COMMAND ${folder}_test --gtest_brief=1 --gtest_filter=Gpu*)
  # One test asks for more memory than there is. Many make and drop large tables, whose pages malloc should keep.
  set_tests_properties(library.${folder}.cpu library.${folder}.gpu PROPERTIES
    SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests[^F]*$"
    ENVIRONMENT "ASAN_OPTIONS=allocator_may_return_null=1;MALLOC_MMAP_MAX_=0;MALLOC_TRIM_THRESHOLD_=2000000000")
endfunction()

# Any other folder is a suite of the public API.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM suites CMakeLists.txt cuda fake_driver internals mpi oracle support)
foreach(suite IN LISTS suites)
  add_suite(${suite} plumbline plumbline_io)
endforeach()

add_suite(internals plumbline_operations)
target_compile_options(internals_test PRIVATE -Og)  # its references are its own
set_target_properties(internals_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
if(NOT PLUMBLINE_HAS_GPU_BACKEND)
  target_sources(internals_test PRIVATE ${PROJECT_SOURCE_DIR}/src/library/cuda/block_cache.cpp)
endif()
if(PLUMBLINE_HAS_GPU_BACKEND)
  add_suite(cuda plumbline CUDA::cudart_static)
endif()
add_subdirectory(fake_driver)
add_subdirectory(mpi)
