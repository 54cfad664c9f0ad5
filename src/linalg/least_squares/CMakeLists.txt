find_library(PLUMBLINE_GMP_LIBRARY gmp REQUIRED)
find_path(PLUMBLINE_GMP_INCLUDE_DIR gmpxx.h REQUIRED)

target_sources(plumbline PRIVATE
  balance.cpp coefficients.cpp convergence.cpp entry.cpp error_bounds.cpp estimates.cpp factor.cpp heavy_rows.cpp
  in_double.cpp lapack.cpp null_vectors.cpp piles.cpp range.cpp released.cpp residual_norms.cpp scaling.cpp solve.cpp
  spectrum.cpp streaming.cpp subspace.cpp tall.cpp truncation.cpp wide.cpp
  multiprecision/ldl.cpp multiprecision/normal_equations.cpp multiprecision/numbers.cpp multiprecision/solve.cpp)
target_include_directories(plumbline SYSTEM PRIVATE ${PLUMBLINE_GMP_INCLUDE_DIR})
target_link_libraries(plumbline PRIVATE plumbline_lapack ${PLUMBLINE_GMP_LIBRARY})
