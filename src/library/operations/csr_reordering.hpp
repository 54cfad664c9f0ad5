// Copies of values in the order of a transposed pattern, for products that would otherwise fetch each value from far
// away.
#pragma once

#include "library/backend/buffer.hpp"
#include "library/backend/csr.hpp"

#include <array>
#include <mutex>

namespace plumbline::detail {

/// Nothing tells the library when values change, so every product compares them with a snapshot and reorders those that
/// did. A copy serves one array for as long as the pattern lives, since a graph or another stream may be reading it.
class Reorderings {
 public:
  /// The values at `positions`, up to date. Null if no copy pays or none is to be had. The first call for an array
  /// waits.
  template <class T>
  const T* find(backend::Backend& backend, backend::AnyIndices positions, Index count, const T* values);

 private:
  struct Copy {
    const void* values = nullptr;
    std::size_t element_bytes = 0;
    backend::Buffer<std::byte> memory;  // The snapshot, then the reordered values.
  };

  /// Null under the same conditions. A new one has no `values` yet.
  Copy* claim(backend::Backend& backend, backend::AnyIndices positions, Index count, const void* values,
              std::size_t element_bytes);

  std::mutex mutex_;
  bool is_futile_ = false;
  backend::Buffer<Index> places_;  // The inverse of the positions.
  std::array<Copy, 2> copies_;     // Enough for a matrix and its preconditioner; more would only hold memory.
};

}  // namespace plumbline::detail
