add_library(plumbline_gain STATIC gain.cpp)
target_link_libraries(plumbline_gain PUBLIC plumbline_contracts)

# The engine has a private copy of the library, so it shares no version, memory or pending fault with a program's own.
add_library(plumbline_engine MODULE dense.cpp engine.cpp kernels.cu sparse.cpp $<TARGET_OBJECTS:plumbline>)
target_include_directories(plumbline_engine PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(plumbline_engine PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-O1> $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_link_libraries(plumbline_engine PRIVATE plumbline_contracts plumbline_cpu plumbline_cuda ${PLUMBLINE_GMP_LIBRARY})
target_link_options(plumbline_engine PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
set_target_properties(plumbline_engine PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/plumbline CUDA_RUNTIME_LIBRARY Static)
install(TARGETS plumbline_engine LIBRARY DESTINATION lib/plumbline)
