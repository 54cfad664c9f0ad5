// Places in the running program.
#pragma once

#include <vector>

#include "checker/protocol/finding.hpp"
#include "model/footprint.hpp"

namespace plumbline::state {

using model::Address;
using model::ByteRange;
using model::Footprint;
using model::Index;

/// A return address, which costs nothing to keep, or a whole stack, which costs microseconds.
struct Site {
  Address caller = 0;
  const std::vector<Address>* stack = nullptr;  ///< Equal stacks share one vector, for the life of the process.
  const std::vector<protocol::ScriptLine>* script = nullptr;  ///< Shared in the same way.

  auto operator<=>(const Site&) const = default;
};

/// The calling thread's stack.
Site current_stack();

/// The site, as reached through these lines of a script. The innermost comes first.
Site with_script(Site site, std::vector<protocol::ScriptLine> lines);

/// While one exists, this thread runs work that the program queued at `site`, and current_stack() gives that.
class ActingFor {
 public:
  explicit ActingFor(Site site);
  ActingFor(const ActingFor&) = delete;
  ActingFor& operator=(const ActingFor&) = delete;
  ~ActingFor();

 private:
  Site outer_;
};

/// Leaves out the frames of the layer, the driver and the shared runtime.
protocol::Trace trace_of(Site site);

/// Whether NVIDIA's libraries, and not the program, asked for what happened at `site`.
bool is_vendors(Site site);

}  // namespace plumbline::state
