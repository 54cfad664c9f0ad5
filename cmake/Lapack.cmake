# plumbline_lapack: CBLAS and LAPACKE. OpenBLAS comes first, so that LAPACKE's calls reach its tuned routines.

find_library(PLUMBLINE_OPENBLAS_LIBRARY openblas REQUIRED)
find_library(PLUMBLINE_LAPACKE_LIBRARY lapacke REQUIRED)
find_path(PLUMBLINE_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)
find_path(PLUMBLINE_LAPACKE_INCLUDE_DIR lapacke.h PATH_SUFFIXES openblas REQUIRED)

add_library(plumbline_lapack INTERFACE)
target_include_directories(plumbline_lapack SYSTEM INTERFACE
  ${PLUMBLINE_CBLAS_INCLUDE_DIR} ${PLUMBLINE_LAPACKE_INCLUDE_DIR})
target_link_libraries(plumbline_lapack INTERFACE ${PLUMBLINE_OPENBLAS_LIBRARY} ${PLUMBLINE_LAPACKE_LIBRARY})
# With these, <lapacke.h> takes std::complex. Include <complex> before it.
target_compile_definitions(plumbline_lapack INTERFACE
  "lapack_complex_float=std::complex<float>" "lapack_complex_double=std::complex<double>")
