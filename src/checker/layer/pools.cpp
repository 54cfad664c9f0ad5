#include "checker/layer/pools.hpp"

#include <pthread.h>

#include "checker/state/python_stack.hpp"

namespace plumbline::layer {
namespace {

state::Tracker* pools_tracker = nullptr;

void on_piece(const protocol::Piece& piece) {
  if (pools_tracker == nullptr) return;
  // A training step makes hundreds of arrays, so the native stack, which is all the framework's, is not unwound.
  const state::Site site{.script = state::own_python_stack()};
  const std::scoped_lock lock(pools_tracker->mutex);
  piece.bytes > 0 ? pools_tracker->handed_out(piece, site) : pools_tracker->taken_back(piece, site);
}

}  // namespace

auto watch_pools(state::Tracker& program) -> void (*)(const protocol::Piece&) {
  pools_tracker = &program;
  // A forked worker cannot use the GPU, but may drop its parent's arrays, and a thread that is gone may hold the mutex.
  if (program.device.is_gpu()) pthread_atfork(nullptr, nullptr, [] { pools_tracker = nullptr; });
  return on_piece;
}

}  // namespace plumbline::layer
