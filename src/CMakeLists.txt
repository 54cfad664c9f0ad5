# Each folder depends only on those above it.
add_subdirectory(model)
add_subdirectory(cpu)
add_subdirectory(linalg)
add_subdirectory(io)
add_subdirectory(cli)
