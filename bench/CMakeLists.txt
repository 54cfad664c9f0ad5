find_package(Eigen3 3.4 QUIET NO_MODULE)
if(NOT Eigen3_FOUND)
  message(STATUS "Eigen was not found. Left out: plumbline-bench.")
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(plumbline-bench
  cpu_platform.cpp main.cpp measure.cpp patterns.cpp problem.cpp report.cpp sweep.cpp table.cpp timing.cpp)
target_link_libraries(plumbline-bench PRIVATE plumbline plumbline_settings plumbline_lapack
  CLI11::CLI11 Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
if(PLUMBLINE_HAS_CUDA)
  target_sources(plumbline-bench PRIVATE gpu_platform.cpp)
  target_link_libraries(plumbline-bench PRIVATE
    CUDA::cudart_static CUDA::cublas CUDA::curand CUDA::cusolver CUDA::cusparse)
endif()
# Nothing in these is timed, and they compile much faster so.
set_source_files_properties(main.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(measure.cpp gpu_platform.cpp PROPERTIES COMPILE_OPTIONS -O1)
