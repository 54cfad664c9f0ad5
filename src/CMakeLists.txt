# Each folder depends only on those above it.
add_subdirectory(model)
add_subdirectory(cpu)
if(PLUMBLINE_HAS_CUDA)
  add_subdirectory(cuda)
endif()
add_subdirectory(linalg)
add_subdirectory(io)
add_subdirectory(cli)
