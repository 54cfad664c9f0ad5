if(NOT TARGET plumbline::mpi)
  message(STATUS "MPI was not found. Left out: the tests of plumbline/mpi.hpp.")
  return()
endif()
add_executable(mpi_test mpi_test.cpp)
target_link_libraries(mpi_test PRIVATE library_support plumbline::mpi)
plumbline_optimise(mpi_test 0)
target_compile_definitions(mpi_test PRIVATE OMPI_SKIP_MPICXX)
add_test(NAME library.mpi COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4 $<TARGET_FILE:mpi_test> --gtest_brief=1)
# Open MPI must be told to run as root, on fewer than four cores, and without a network. It leaks at exit.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,ofi,openib,uct
  OMP_NUM_THREADS=1 LSAN_OPTIONS=detect_leaks=0)
set_tests_properties(library.mpi PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 120)
