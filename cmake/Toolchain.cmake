# Languages, output folders and the compiler settings that every target shares.
include(CheckLanguage)
include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
add_compile_options($<$<CONFIG:>:-O3>)  # inside a project that names no build type

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# GCC collects its garbage from 128 MB on, at a twentieth of its time. Few units need more than this, in kB.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=600000>)

if(PLUMBLINE_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-O1;-g1;-fsanitize=${PLUMBLINE_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${PLUMBLINE_SANITIZE})
endif()

set(PLUMBLINE_HAS_CUDA OFF)
set(PLUMBLINE_HAS_GPU_BACKEND OFF)
if(PLUMBLINE_CUDA)
  # Trying the compiler out, as check_language does, would take three seconds.
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc HINTS ENV CUDA_PATH PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_version)
    if(NOT nvcc_version MATCHES "release (9|10|11)\\.")  # these lack C++20
      set(PLUMBLINE_HAS_CUDA ON)
      set(PLUMBLINE_HAS_GPU_BACKEND ${PLUMBLINE_GPU_BACKEND})
    endif()
  endif()
endif()

# The checker alone needs the toolkit, but not CMake's support for the language, which takes as long again to set up.
if(PLUMBLINE_HAS_GPU_BACKEND OR (PLUMBLINE_HAS_CUDA AND PLUMBLINE_TESTS))
  if(PLUMBLINE_EVERY_GPU)
    # Turing, Ampere twice, Ada, Hopper and Blackwell twice, as far as this nvcc knows them. The others run one of these,
    # or Hopper's PTX.
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
    set(CMAKE_CUDA_ARCHITECTURES "")
    foreach(generation 75 80 86 89 90 100 120)
      if(known MATCHES "sm_${generation}\n")
        list(APPEND CMAKE_CUDA_ARCHITECTURES ${generation}-real)
      endif()
    endforeach()
    list(APPEND CMAKE_CUDA_ARCHITECTURES 90-virtual)
  elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT PLUMBLINE_HAS_GPU_BACKEND)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual)  # for the tests' own kernels
  elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    # Machine code for the tuned architecture; the driver compiles the PTX for every other one from Turing on.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-virtual 90)
  endif()
  enable_language(CUDA)
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)  # CMake knows nvcc's flag only from 3.25.2 on
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
endif()

if(PLUMBLINE_HAS_CUDA)
  set(CUDAToolkit_NVCC_EXECUTABLE ${CMAKE_CUDA_COMPILER})
  find_package(CUDAToolkit 12 REQUIRED)
else()
  message(STATUS "Not using a CUDA toolkit (12 or later): building the CPU library and the file commands. "
                 "Left out: the GPU back end and the checker.")
endif()

if(PLUMBLINE_EXAMPLES OR PLUMBLINE_TESTS)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  else()
    unset(CMAKE_Fortran_COMPILER CACHE)
    message(STATUS "No Fortran compiler. Left out: the Fortran examples and tests.")
  endif()
endif()

# Link this privately for the project's warnings and for includes such as "model/footprint.hpp".
add_library(plumbline_settings INTERFACE)
target_include_directories(plumbline_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(plumbline_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;$<$<BOOL:${PLUMBLINE_WERROR}>:-Werror>>")
target_compile_definitions(plumbline_settings INTERFACE
  PLUMBLINE_HAS_CUDA=$<BOOL:${PLUMBLINE_HAS_CUDA}> PLUMBLINE_VERSION="${PROJECT_VERSION}")
# {fmt} checks each format as it compiles, at a sixth of the checker's compile time. A build for development does that.
target_compile_definitions(plumbline_settings INTERFACE $<$<NOT:$<BOOL:${PLUMBLINE_WERROR}>>:FMT_CONSTEVAL=>)
