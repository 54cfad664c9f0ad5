add_library(plumbline_cuda STATIC
  blas.cpp block_cache.cpp context.cpp gpu.cpp pool.cpp registry.cpp status.cpp uploader.cpp
  add.cu band.cu elementwise.cu transpose_in_place.cu
  csr/analysis.cu csr/product.cu csr/transpose.cu
  least_squares/cholesky.cu least_squares/fused_residual.cu least_squares/gram.cu least_squares/residual.cu
  least_squares/squares.cu
  solve/panels.cu solve/solve.cu solve/vectors.cu)
target_include_directories(plumbline_cuda PRIVATE ${PROJECT_SOURCE_DIR}/include)
# The runtime is static and cuBLAS is loaded at first use, so that the library also starts on a machine without CUDA.
target_link_libraries(plumbline_cuda PRIVATE plumbline_settings fmt::fmt CUDA::cudart_static ${CMAKE_DL_LIBS})
# Kernels call the constexpr members of the operands.
target_compile_options(plumbline_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
