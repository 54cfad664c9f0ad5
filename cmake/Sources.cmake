# How sources reach their targets, and what keeps the build short.

# Usage: plumbline_add_sources(TARGET FOLDER... [SHALLOW])
# Adds the sources in the folders and, unless SHALLOW, below them. A new file needs no entry anywhere.
#
# The C++ files of one folder are compiled as one, since most of a file's time goes on templates that its neighbours
# instantiate too. So they cannot reuse each other's private names.
function(plumbline_add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 are SHALLOW "" "")
  set(search GLOB_RECURSE)
  if(are_SHALLOW)
    set(search GLOB)
  endif()
  foreach(folder IN LISTS are_UNPARSED_ARGUMENTS)
    file(${search} sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu ${folder}/*.S)
    target_sources(${target} PRIVATE ${sources})
    foreach(source IN LISTS sources)
      cmake_path(GET source PARENT_PATH parent)
      file(RELATIVE_PATH group ${PROJECT_SOURCE_DIR} ${parent})
      string(MAKE_C_IDENTIFIER ${group} group)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PLUMBLINE_UNITY} UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)"
    UNITY_BUILD_CODE_AFTER_INCLUDE "#undef PLUMBLINE_INSTANTIATE")
  # GCC takes an included source for a header.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endfunction()

# Usage: plumbline_compile_as_one(GROUP PATTERN...)
# Folders that use the same templates, and whose private names differ, share one unit.
function(plumbline_compile_as_one group)
  file(GLOB sources ${ARGN})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endfunction()

# Usage: plumbline_join_cuda_sources(TARGET)
# Does for the CUDA files of each folder what CMake does only for C++, which halves their time. Not if there is PTX, since
# the driver compiles a whole unit of that at its first launch.
function(plumbline_join_cuda_sources target)
  if(NOT PLUMBLINE_UNITY OR NOT CMAKE_CUDA_ARCHITECTURES MATCHES "^([0-9]+-real;?)+$")
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cu$")
  foreach(source IN LISTS sources)
    # A neighbour's private names would silently hide those that such a file brings in.
    file(STRINGS ${source} directives REGEX "using namespace")
    if(NOT directives)
      get_source_file_property(group ${source} UNITY_GROUP)
      list(APPEND groups ${group})
      string(APPEND ${group} "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n#undef PLUMBLINE_INSTANTIATE\n")
      set_source_files_properties(${source} PROPERTIES HEADER_FILE_ONLY ON)
    endif()
  endforeach()
  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    file(CONFIGURE OUTPUT Unity/${group}.cu CONTENT "${${group}}" @ONLY)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Unity/${group}.cu)
  endforeach()
endfunction()

# Usage: plumbline_precompile(TARGET [HEADER...])
# Parsing the standard library is about 40% of the work on a typical file, so a target of many files does it once.
function(plumbline_precompile target)
  if(PLUMBLINE_SANITIZE OR PLUMBLINE_SANITIZE_LAYER)
    return()
  endif()
  set(headers <algorithm> <array> <cmath> <complex> <cstring> <functional> <map> <memory> <mutex> <numeric> <optional>
    <set> <span> <string> <variant> <vector> ${ARGN})
  list(TRANSFORM headers REPLACE "<(.*)>" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()

# Usage: plumbline_optimise(TARGET 0|1|2)
# For code outside the kernels. Level 1 compiles in little over half the time of level 3, and serves what only steers
# the work. Level 0 is for programs of GoogleTest. The first target of a level precompiles the headers for all, so it
# has no definition that another lacks.
function(plumbline_optimise target level)
  target_compile_options(${target} PRIVATE -O${level})
  get_property(first GLOBAL PROPERTY plumbline_first_at_${level})
  if(NOT first)
    set_property(GLOBAL PROPERTY plumbline_first_at_${level} ${target})
    if(level EQUAL 0)
      plumbline_precompile(${target} <filesystem> <future> <random> <gtest/gtest.h>)
    else()
      plumbline_precompile(${target} <atomic> <deque> <filesystem> <fmt/core.h>)
    endif()
  elseif(NOT PLUMBLINE_SANITIZE AND NOT PLUMBLINE_SANITIZE_LAYER)
    target_precompile_headers(${target} REUSE_FROM ${first})
  endif()
endfunction()
