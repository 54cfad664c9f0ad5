# Read by cpack in a build that was not made for packages.
message(WARNING "This build has machine code for only some GPUs. scripts/package makes packages for all of them.")
