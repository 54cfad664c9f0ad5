add_library(plumbline_contracts STATIC
  arguments.cpp call.cpp describer.cpp table.cpp
  cublas/batched_solvers.cpp cublas/grouped.cpp
  cublas/level1.cpp cublas/level2.cpp cublas/level3.cpp cublas/lt.cpp cublas/transfers.cpp
  cusolver/factorizations.cpp cusolver/refinement.cpp cusolver/spectral.cpp
  cusparse/algebra.cpp cusparse/arrays.cpp)
# The checker takes types from the vendor's headers, and links none of its libraries.
target_include_directories(plumbline_contracts SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(plumbline_contracts PUBLIC plumbline_model plumbline_settings fmt::fmt)
target_compile_options(plumbline_contracts PRIVATE -O1)
