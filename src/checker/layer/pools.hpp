// The arrays inside the pools of PyTorch and CuPy.
#pragma once

#include "checker/protocol/pools.hpp"
#include "checker/state/tracker.hpp"

namespace plumbline::layer {

/// Gives the function that is to be told of each piece.
auto watch_pools(state::Tracker& program) -> void (*)(const protocol::Piece&);

}  // namespace plumbline::layer
