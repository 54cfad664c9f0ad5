# Parsing the standard library is about 40% of the work on a typical file, so the larger targets do it once.
set(standard_headers <algorithm> <array> <cmath> <complex> <cstring> <functional> <map> <memory> <mutex> <numeric>
  <optional> <set> <span> <string> <variant> <vector> <fmt/core.h>)
list(TRANSFORM standard_headers REPLACE "<(.*)>" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")

# A precompiled header serves only code that is optimised, or not, and position-independent in the same way.
set(sharing plumbline plumbline_contracts plumbline_cuda plumbline_emulation plumbline_engine plumbline_explain plumbline_io
  plumbline_layer plumbline_reference plumbline_report plumbline_rules plumbline_state)
set(on_their_own plumbline_cli plumbline_cpu library_test)

# In other builds these targets differ in their flags, and Clang minds the level of optimisation too.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Release" OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR PLUMBLINE_SANITIZE
   OR PLUMBLINE_SANITIZE_LAYER)
  return()
endif()
target_precompile_headers(plumbline_model PRIVATE ${standard_headers})
foreach(target IN LISTS sharing on_their_own)
  if(NOT TARGET ${target})
    continue()
  elseif(target IN_LIST sharing)
    target_precompile_headers(${target} REUSE_FROM plumbline_model)
  else()
    target_precompile_headers(${target} PRIVATE ${standard_headers})
  endif()
endforeach()
if(TARGET library_test)
  target_precompile_headers(library_test PRIVATE <gtest/gtest.h>)
endif()
