find_package(ZLIB REQUIRED)
find_library(PLUMBLINE_GMP_LIBRARY gmp REQUIRED)
find_path(PLUMBLINE_GMP_INCLUDE_DIR gmpxx.h REQUIRED)
# Headers alone: the cells of CSV, and the decoding of UTF-16.
find_path(PLUMBLINE_FCCP_INCLUDE_DIR libfccp/csv.h REQUIRED)
find_path(PLUMBLINE_RAPIDJSON_INCLUDE_DIR rapidjson/encodedstream.h REQUIRED)

# What code that calls or defines kernels is compiled with.
add_library(plumbline_backend INTERFACE)
target_include_directories(plumbline_backend INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(plumbline_backend INTERFACE PLUMBLINE_HAS_GPU_BACKEND=$<BOOL:${PLUMBLINE_HAS_GPU_BACKEND}>)
target_link_libraries(plumbline_backend INTERFACE plumbline_settings plumbline_model fmt::fmt)

add_library(plumbline_cpu STATIC)
plumbline_add_sources(plumbline_cpu cpu)
plumbline_compile_as_one(square_batches cpu/batch_in_lanes.cpp cpu/batch_square.cpp cpu/batch_triangles.cpp)
plumbline_compile_as_one(fit_batches cpu/batch_fit.cpp)
plumbline_precompile(plumbline_cpu <fmt/core.h>)
target_link_libraries(plumbline_cpu PRIVATE plumbline_backend plumbline_lapack OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# Fusing a product with a sum would break the error-free transformations of double_double.cpp, and make a result depend on
# the instruction set.
target_compile_options(plumbline_cpu PRIVATE -ffp-contract=off)

add_library(plumbline_io STATIC)
plumbline_add_sources(plumbline_io io)
target_link_libraries(plumbline_io PRIVATE plumbline_settings fmt::fmt ZLIB::ZLIB)
target_include_directories(plumbline_io SYSTEM PRIVATE ${PLUMBLINE_FCCP_INCLUDE_DIR} ${PLUMBLINE_RAPIDJSON_INCLUDE_DIR})
plumbline_optimise(plumbline_io 1)

# The operations that have a folder leave their loops to kernels, and take too long for their own steps to show.
add_library(plumbline_solvers OBJECT)
plumbline_add_sources(plumbline_solvers operations/* SHALLOW)
plumbline_add_sources(plumbline_solvers operations/least_squares/multiprecision)
plumbline_compile_as_one(fits operations/least_squares/*.cpp operations/regression/*.cpp)
plumbline_compile_as_one(batches operations/batch/*.cpp operations/batch_fit/*.cpp)
plumbline_optimise(plumbline_solvers 1)
target_include_directories(plumbline_solvers SYSTEM PRIVATE ${PLUMBLINE_GMP_INCLUDE_DIR})
target_link_libraries(plumbline_solvers PRIVATE plumbline_backend plumbline_lapack)

add_library(plumbline_operations OBJECT)
plumbline_add_sources(plumbline_operations operations SHALLOW)
plumbline_optimise(plumbline_operations 2)
target_sources(plumbline_operations INTERFACE $<TARGET_OBJECTS:plumbline_solvers>)
target_link_libraries(plumbline_operations PUBLIC plumbline_backend plumbline_cpu plumbline_io plumbline_lapack ${PLUMBLINE_GMP_LIBRARY})

if(PLUMBLINE_HAS_GPU_BACKEND)
  add_library(plumbline_cuda STATIC)
  plumbline_add_sources(plumbline_cuda cuda)
  plumbline_join_cuda_sources(plumbline_cuda)
  # The runtime is static and cuBLAS is loaded at first use, so that the library also starts on a machine without CUDA.
  target_link_libraries(plumbline_cuda PRIVATE plumbline_backend CUDA::cudart_static ${CMAKE_DL_LIBS})
  # Kernels call the constexpr members of the operands.
  target_compile_options(plumbline_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
  target_link_libraries(plumbline_operations PUBLIC plumbline_cuda)
endif()

add_library(plumbline SHARED)
add_library(plumbline::plumbline ALIAS plumbline)
set_target_properties(plumbline PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(plumbline PUBLIC cxx_std_20)
target_include_directories(plumbline PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(plumbline PRIVATE plumbline_operations)
target_link_options(plumbline PRIVATE
  LINKER:--exclude-libs,ALL LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(PLUMBLINE_HAS_CUDA)
  # The engine has a private copy of the library, so it shares no version, memory or pending fault with a program's own.
  add_library(plumbline_engine MODULE)
  plumbline_add_sources(plumbline_engine engine)
  target_include_directories(plumbline_engine SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  plumbline_optimise(plumbline_engine 1)
  target_link_libraries(plumbline_engine PRIVATE plumbline_operations)
  target_link_options(plumbline_engine PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/engine/exports.map LINKER:--no-undefined)
  set_target_properties(plumbline_engine PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/plumbline)
  install(TARGETS plumbline_engine LIBRARY DESTINATION lib/plumbline)
endif()
