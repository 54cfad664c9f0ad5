// The CPU device's memory. No address is ever used twice, and a wide gap follows each allocation, so that a stale or
// overrun pointer is never mistaken for a good one.
#pragma once

#include <mutex>
#include <vector>

#include "model/footprint.hpp"

namespace plumbline::emulation {

class Arena {
 public:
  /// Page-aligned and zero. Empty if the machine has not that much memory.
  model::ByteRange allocate(std::size_t bytes);
  /// Gives the pages back to the system; the addresses stay reserved.
  void release(model::ByteRange bytes);
  /// Takes released bytes into use again, as a graph does at its next launch.
  void reclaim(model::ByteRange bytes);
  [[nodiscard]] bool owns(model::Address address);

  [[nodiscard]] static std::size_t capacity();
  [[nodiscard]] std::size_t available();

 private:
  std::mutex mutex_;
  std::vector<model::ByteRange> regions_;
  model::Address next_ = 0;
  std::size_t in_use_ = 0;
};

}  // namespace plumbline::emulation
