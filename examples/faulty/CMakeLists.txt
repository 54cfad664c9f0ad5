# Five mistakes that people have reported, each in a program that returns success and prints wrong numbers.
foreach(problem least_squares transpose triangular_solve band_product sparse_product)
  add_executable(faulty_${problem} ${problem}.cpp)
  target_link_libraries(faulty_${problem} PRIVATE plumbline_settings CUDA::cusolver CUDA::cusparse CUDA::cublas CUDA::cudart)
  target_compile_options(faulty_${problem} PRIVATE -O0 -g)
  target_link_options(faulty_${problem} PRIVATE LINKER:--as-needed)
endforeach()
