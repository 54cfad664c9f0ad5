// Runs around the constructors of the command's libraries, so that OpenBLAS fits under `ulimit -v`.
#include <unistd.h>

#include <cstdio>

#include "checker/protocol/blas_room.hpp"
#include "cli/command.hpp"

namespace plumbline::cli {
namespace {

constinit protocol::BlasRoom room;

void before_libraries() {
  if (room.enter(0)) return;
  dprintf(STDERR_FILENO, "plumbline: error: the command cannot start: %s\n", protocol::BlasRoom::advice);
  _exit(exit_usage);
}

[[gnu::used, gnu::section(".preinit_array")]] void (*const first)() = before_libraries;

[[gnu::constructor]] void after_libraries() { room.leave(); }

}  // namespace
}  // namespace plumbline::cli
