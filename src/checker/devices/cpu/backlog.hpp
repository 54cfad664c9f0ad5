// The calls of one handle that have yet to run, for a library whose setters must not reach back to them.
#pragma once

#include "checker/bridge/hooks.hpp"
#include "checker/devices/cpu/scheduler.hpp"

namespace plumbline::devices::cpu {

struct Backlog {
  std::map<Address, Ticket> last_in_stream;
  bool is_in_graph = false;
};

/// By the calls' first argument.
using Backlogs = bridge::Observed<Backlog>;

}  // namespace plumbline::devices::cpu
