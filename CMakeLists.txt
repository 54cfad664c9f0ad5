cmake_minimum_required(VERSION 3.22)
project(plumbline VERSION 0.1.0 DESCRIPTION "GPU linear algebra that is never silently wrong" LANGUAGES C CXX)

option(PLUMBLINE_CUDA "Build the GPU back end and the checker if the CUDA toolkit is found" ON)
option(PLUMBLINE_EVERY_GPU "Build machine code for every supported GPU generation, as packages should" OFF)
option(PLUMBLINE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PLUMBLINE_BENCH "Build plumbline-bench" ${PROJECT_IS_TOP_LEVEL})
option(PLUMBLINE_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(PLUMBLINE_WERROR "Treat compiler warnings as errors" OFF)
set(PLUMBLINE_SANITIZE "" CACHE STRING "Sanitizers for the host code, as for -fsanitize=")

include(cmake/Toolchain.cmake)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

if(PLUMBLINE_TESTS)
  enable_testing()
endif()

add_subdirectory(src)
add_subdirectory(bindings)
include(cmake/Install.cmake)
include(cmake/PlumblineMpi.cmake)
include(cmake/PlumblineTest.cmake)

if(PLUMBLINE_EXAMPLES)
  add_subdirectory(examples)
endif()
if(PLUMBLINE_BENCH)
  add_subdirectory(bench)
endif()
if(PLUMBLINE_TESTS)
  add_subdirectory(tests)
endif()

include(cmake/Precompile.cmake)
