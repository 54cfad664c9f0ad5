# Defines plumbline::mpi if MPI is found. The component is a header, so it takes the calling project's own MPI.
find_package(MPI QUIET COMPONENTS CXX)
set(plumbline_mpi_FOUND ${MPI_CXX_FOUND})
if(MPI_CXX_FOUND AND NOT TARGET plumbline_mpi)
  add_library(plumbline_mpi INTERFACE)
  add_library(plumbline::mpi ALIAS plumbline_mpi)
  target_link_libraries(plumbline_mpi INTERFACE plumbline::plumbline MPI::MPI_CXX)
endif()
