find_package(Eigen3 3.4 QUIET NO_MODULE)
if(NOT Eigen3_FOUND)
  message(STATUS "Eigen was not found. Left out: plumbline-bench.")
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(plumbline-bench)
plumbline_add_sources(plumbline-bench . operations SHALLOW)
target_include_directories(plumbline-bench PRIVATE .)
target_link_libraries(plumbline-bench PRIVATE plumbline plumbline_settings plumbline_lapack
  CLI11::CLI11 Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
target_compile_definitions(plumbline-bench PRIVATE PLUMBLINE_HAS_GPU_BACKEND=$<BOOL:${PLUMBLINE_HAS_GPU_BACKEND}>)
if(PLUMBLINE_HAS_GPU_BACKEND)
  plumbline_add_sources(plumbline-bench gpu)
  target_link_libraries(plumbline-bench PRIVATE
    CUDA::cudart_static CUDA::cublas CUDA::curand CUDA::cusolver CUDA::cusparse)
endif()
# Only Eigen's kernels and what makes their data need speed. The rest compiles much faster so.
target_compile_options(plumbline-bench PRIVATE -O1)
set_source_files_properties(cpu_platform.cpp patterns.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(main.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)
