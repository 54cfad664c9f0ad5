// The program's allocations, live and recently freed. Those that the vendor's libraries make are not among them.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "state/site.hpp"

namespace plumbline::state {

enum class MemoryKind : std::uint8_t {
  device,
  stream_ordered,  ///< From cudaMallocAsync.
  managed,
  pinned,
  registered,  ///< Host memory that was pinned later, in pieces that say nothing about the arrays in it.
  mapped,      ///< Reserved addresses or another process's memory.
};

struct Allocation {
  ByteRange bytes;
  MemoryKind kind = MemoryKind::device;
  Site made{};
  std::optional<Site> freed{};
  std::uint64_t uploads = 0;  ///< Copies and fills that have written to it.

  [[nodiscard]] bool host_can_read() const {
    return kind == MemoryKind::managed || kind == MemoryKind::pinned || kind == MemoryKind::registered;
  }
};

class Memory {
 public:
  /// Forgets whatever was known of those addresses.
  void add(const Allocation& allocation);
  void mark_freed(Allocation& allocation, Site site);
  void forget(ByteRange bytes);

  /// The live or freed allocation that holds the address.
  [[nodiscard]] Allocation* find(Address address);
  /// The last allocation that starts at or before the address.
  [[nodiscard]] const Allocation* before(Address address) const;

  /// The number for the poison of an allocation made at `site`.
  std::uint32_t origin_number(Site site);
  /// Nothing if too many places have allocated for each to have its own number.
  [[nodiscard]] std::optional<Site> origin(std::uint32_t number) const;

 private:
  std::map<Address, Allocation> allocations_;
  std::deque<Address> freed_;
  std::vector<Site> origins_;
};

}  // namespace plumbline::state
