add_executable(explain_test)
plumbline_add_sources(explain_test units)
target_include_directories(explain_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(explain_test PRIVATE plumbline_explain plumbline_io GTest::gtest_main)
plumbline_optimise(explain_test 0)
gtest_discover_tests(explain_test)

# A program to be checked, and a library that spoils its results.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(subject subject.cpp)
target_link_libraries(subject PRIVATE plumbline_settings CUDA::cusolver CUDA::cublas CUDA::cudart)
target_compile_options(subject PRIVATE -O0 -g)

add_library(faulty_library MODULE faulty_library.cpp)
target_link_libraries(faulty_library PRIVATE CUDA::toolkit ${CMAKE_DL_LIBS})
target_compile_features(faulty_library PRIVATE cxx_std_20)
target_compile_definitions(faulty_library PRIVATE
  PLUMBLINE_BLAS="${PLUMBLINE_OPENBLAS_LIBRARY}" PLUMBLINE_LAPACKE="${PLUMBLINE_LAPACKE_LIBRARY}")
target_compile_options(faulty_library PRIVATE -O0 -fno-sanitize=all)
target_link_options(faulty_library PRIVATE -fno-sanitize=all)

set(environment PLUMBLINE=$<TARGET_FILE:plumbline_cli> PLUMBLINE_TEST_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}
  PLUMBLINE_OLD_CUSPARSE=$<TARGET_FILE:old_cusparse> PLUMBLINE_CUDA_INCLUDE=${CUDAToolkit_BIN_DIR}/../include
  PLUMBLINE_CUDA_LIB=${CUDAToolkit_LIBRARY_DIR})
foreach(device cpu gpu)
  add_python_test(Explain.Command.${device} command_test.py ${environment} PLUMBLINE_TEST_DEVICE=${device})
endforeach()
add_python_test(Explain.Frameworks frameworks_test.py ${environment} PLUMBLINE_TEST_DEVICE=gpu)
