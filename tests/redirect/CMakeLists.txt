add_executable(vendor_scenarios blas.cpp solver.cpp sparse.cpp support.cpp)
target_link_libraries(vendor_scenarios PRIVATE
  plumbline_model plumbline_settings fmt::fmt Threads::Threads CUDA::cusolver CUDA::cusparse CUDA::cublas CUDA::cudart)
target_compile_options(vendor_scenarios PRIVATE -O0 -g1)

add_executable(vendor_speed speed.cpp)
target_link_libraries(vendor_speed PRIVATE
  plumbline_settings CUDA::cusolver CUDA::cusparse CUDA::curand CUDA::cublas CUDA::cudart)
target_compile_options(vendor_speed PRIVATE -O1)

set(environment PLUMBLINE=$<TARGET_FILE:plumbline_cli> PLUMBLINE_TEST_PROGRAMS=$<TARGET_FILE_DIR:vendor_scenarios>)
add_python_test(Run.Cpu cpu_test.py ${environment})
add_python_test(Run.Gpu gpu_test.py ${environment})
set_tests_properties(Run.Gpu PROPERTIES RUN_SERIAL ON)
