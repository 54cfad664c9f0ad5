# Languages, output folders and the compiler settings that every target shares.
include(CheckLanguage)
include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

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

set(PLUMBLINE_HAS_CUDA OFF)
if(PLUMBLINE_CUDA)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(PLUMBLINE_HAS_CUDA ON)
  endif()
endif()

if(PLUMBLINE_HAS_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    # Machine code for the tuned architecture; the driver compiles the PTX for every other one from Turing on.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
else()
  message(STATUS "No CUDA toolkit: building the CPU library and the file commands. "
                 "Left out: the GPU back end and the checker.")
endif()

# Link this privately for the project's warnings and for includes such as "model/footprint.hpp".
add_library(plumbline_settings INTERFACE)
target_include_directories(plumbline_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(plumbline_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;$<$<BOOL:${PLUMBLINE_WERROR}>:-Werror>>")
target_compile_definitions(plumbline_settings INTERFACE
  PLUMBLINE_HAS_CUDA=$<BOOL:${PLUMBLINE_HAS_CUDA}> PLUMBLINE_VERSION="${PROJECT_VERSION}")
