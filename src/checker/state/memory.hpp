// The program's allocations, live and recently freed. Those that the vendor's libraries make are not among them.
// An allocation may be a piece of another, which a pool has handed out. The innermost one then counts.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "checker/state/site.hpp"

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
  std::uint64_t uploads = 0;        ///< The number, among all copies and fills, of the last that wrote to it.
  bool written = false;             ///< A copy, a fill, a call or a kernel is known to have written to it.
  std::uint64_t unseen_before = 0;  ///< How much unseen work came before it was made.
  Address context = 0;              ///< Whose end frees it.
  bool of_graph = false;            ///< Each launch of a graph makes it anew.
  std::string_view ended_by{};      ///< The routine that destroyed its context, if that is how it was freed.
  std::uint8_t depth = 0;           ///< How many allocations it lies within. CUDA's own lie within none.
  std::string_view pool{};          ///< The framework whose pool has handed it out, if it is a piece.
  /// How many bytes at its end a pool has added to what was asked for. Nothing if the pool does not say.
  std::optional<Address> spare = 0;

  /// What the program asked for, as far as that is known.
  [[nodiscard]] ByteRange array() const { return {bytes.begin, bytes.end - spare.value_or(0)}; }
  [[nodiscard]] bool is_host_memory() const { return kind == MemoryKind::pinned || kind == MemoryKind::registered; }
  [[nodiscard]] bool host_can_read() const { return kind == MemoryKind::managed || is_host_memory(); }
};

class Memory {
 public:
  /// Forgets whatever was known of those addresses.
  void add(const Allocation& allocation);
  /// Adds a piece of the innermost live allocation that holds all of `bytes`, and is not a piece of the same pool.
  /// Null if there is none; other pieces at those addresses are forgotten even so.
  Allocation* add_piece(ByteRange bytes, Site made, std::string_view pool);
  /// The live piece of that pool that starts at the address.
  [[nodiscard]] Allocation* piece_at(Address start, std::string_view pool);
  /// Its pieces are forgotten.
  void mark_freed(Allocation& allocation, Site site);
  void forget(ByteRange bytes);
  /// The live allocations that do not outlast `context`.
  [[nodiscard]] std::vector<Allocation*> ending_with(Address context);
  /// A reservation with those that adjoin it: the program may map them all, and use them as one array.
  [[nodiscard]] Allocation with_neighbours(Allocation reservation) const;

  /// The innermost live or freed allocation that holds the address.
  [[nodiscard]] Allocation* find(Address address);
  /// The same among CUDA's own allocations, which are all that its functions know of.
  [[nodiscard]] Allocation* outermost(Address address);
  /// The last allocation that starts at or before the address; of several that start there, the innermost.
  [[nodiscard]] const Allocation* before(Address address) const;

  /// A copy or a fill writes to the allocation.
  void note_upload(Allocation& allocation) { allocation.uploads = ++uploads_; }

  /// Work is queued that may write to any allocation.
  void note_unseen_work() { ++unseen_work_; }
  [[nodiscard]] bool has_met_unseen_work(const Allocation& allocation) const {
    return allocation.unseen_before != unseen_work_;
  }

  /// The number for the poison of an allocation made at `site`.
  std::uint32_t origin_number(Site site);
  /// Nothing if too many places have allocated for each to have its own number.
  [[nodiscard]] std::optional<Site> origin(std::uint32_t number) const;

 private:
  void forget_from(std::size_t depth, ByteRange bytes);

  /// By depth, and then by start. Those of one depth are disjoint.
  std::vector<std::map<Address, Allocation>> levels_ = decltype(levels_)(1);
  std::deque<std::pair<std::size_t, Address>> freed_;
  std::vector<Site> origins_;
  std::uint64_t uploads_ = 0;
  std::uint64_t unseen_work_ = 0;
};

}  // namespace plumbline::state
