// Where x86-64 keeps the return addresses of a stack.
#pragma once

#include <cstdint>

namespace plumbline::machine {

/// For the unwinder's canonical frame address of a frame that has made a call.
inline const std::uint64_t* return_slot(std::uint64_t frame_address) {
  return reinterpret_cast<const std::uint64_t*>(frame_address) - 1;
}

/// What a frame pointer points to.
struct StackLink {
  const StackLink* caller;
  std::uint64_t return_address;
};

}  // namespace plumbline::machine
