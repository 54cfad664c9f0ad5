include(${PROJECT_SOURCE_DIR}/cmake/Lapack.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(plumbline_cpu STATIC
  backend.cpp band.cpp blas.cpp csr.cpp double_double.cpp elementwise.cpp gpu_pointers.cpp memory.cpp overflow.cpp
  parallel.cpp products.cpp residual.cpp scan.cpp small_gram.cpp small_triangle.cpp solve.cpp transpose_in_place.cpp)
target_include_directories(plumbline_cpu PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(plumbline_cpu PRIVATE plumbline_settings plumbline_lapack plumbline_model OpenMP::OpenMP_CXX fmt::fmt
  ${CMAKE_DL_LIBS})
# Fusing a product with a sum would break the error-free transformations of double_double.cpp, and make a result depend on
# the instruction set.
target_compile_options(plumbline_cpu PRIVATE -ffp-contract=off)
