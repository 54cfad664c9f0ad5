target_sources(plumbline PRIVATE
  coefficients.cpp convergence.cpp entry.cpp estimates.cpp factor.cpp lapack.cpp on_host.cpp piles.cpp range.cpp
  solve.cpp streaming.cpp subspace.cpp tall.cpp truncation.cpp wide.cpp)
target_link_libraries(plumbline PRIVATE plumbline_lapack)
