include(${PROJECT_SOURCE_DIR}/cmake/Lapack.cmake)

add_library(plumbline_reference STATIC
  reference/factorizations.cpp reference/formula.cpp reference/fused.cpp reference/reference.cpp reference/sparse.cpp
  reference/spectral.cpp reference/vectors.cpp)
target_link_libraries(plumbline_reference PUBLIC plumbline_contracts PRIVATE plumbline_lapack)
target_compile_options(plumbline_reference PRIVATE -O2)

add_library(plumbline_emulation STATIC
  arena.cpp cpu_device.cpp execute.cpp handles.cpp runtime_devices.cpp runtime_memory.cpp runtime_streams.cpp
  runtime_events.cpp runtime_graphs.cpp scheduler.cpp lt_algorithms.cpp random.cpp releases.cpp veil.cpp)
target_link_libraries(plumbline_emulation PUBLIC plumbline_reference plumbline_state)
target_compile_options(plumbline_emulation PRIVATE -O1)
