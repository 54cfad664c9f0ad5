// How --show, --expect and --verify reach a call's operands, wherever those are.
#pragma once

#include "checker/contracts/call.hpp"

namespace plumbline::explain {

/// Numbers are printed as printf's %g would, and never with more digits than tell two doubles apart.
inline constexpr int usual_digits = 6;
inline constexpr int all_digits = 17;

using contracts::Argument;
using contracts::Arguments;
using contracts::Call;
using contracts::Op;
using contracts::Operand;
using contracts::Operation;
using contracts::Role;
using contracts::Space;
using contracts::Storage;
using contracts::Structure;
using model::Address;
using model::ByteRange;
using model::Element;
using model::Footprint;
using model::Index;
using model::Number;

class Gpu;

/// Cells, and what keeps them alive. Without an owner they are the program's own, and the call may change them.
struct Cells {
  Footprint at;
  std::shared_ptr<const void> owner{};
  Gpu* gpu = nullptr;  ///< Set if they are in its memory.
};

class Reader {
 public:
  virtual ~Reader() = default;

  /// The cells in host memory, or nothing if they are not there to be read.
  [[nodiscard]] virtual std::optional<Cells> read(const Footprint& cells, Space space) const = 0;
  /// The live allocation that holds the address; empty if none is known.
  [[nodiscard]] virtual ByteRange allocation(Address address) const = 0;
};

}  // namespace plumbline::explain
