// Which blocks of memory are kept for reuse, and which are freed. It only keeps the books: Pool locks and calls CUDA.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace plumbline::backend::cuda {

/// A block stays with the stream that it was made for, whose order makes reuse safe without a wait.
struct Shelf {
  /// For blocks that no stream's order protects. They are never reused.
  static constexpr std::uint64_t no_stream = UINT64_MAX;

  const void* handle;    ///< The same for every stream that has had one cudaStream_t.
  std::uint64_t stream;  ///< Tells those streams apart.
  bool pinned;           ///< Host memory that the GPU can address.

  auto operator<=>(const Shelf&) const = default;
};

struct Block {
  void* memory;
  Shelf shelf;
  std::size_t capacity;
  std::size_t used;         ///< What was asked for; 0 while the block is kept.
  std::uint64_t stamp = 0;  ///< As given to keep().
  std::int64_t turn = 0;    ///< The lowest has been kept longest.
};

/// Every function that returns blocks has forgotten them, and the caller frees them.
class BlockCache {
 public:
  /// Keeps at most `limit` bytes that are not in use.
  explicit BlockCache(std::size_t limit) : limit_(limit) {}

  /// The smallest kept block that fits well and whose stamp is at most `latest_stamp`, or null.
  void* reuse(Shelf shelf, std::size_t bytes, std::uint64_t latest_stamp);
  /// Before a new block: gives up a smaller one that it will stand in for, and those of the handle's other streams.
  std::vector<Block> make_room(Shelf shelf, std::size_t bytes);
  /// The size that a new block should have.
  [[nodiscard]] std::size_t capacity_for(Shelf shelf, std::size_t bytes) const;
  void add(const Block& block) { blocks_.emplace(block.memory, block); }

  void keep(void* memory, std::uint64_t stamp);
  /// Keeps a block only until it can be freed.
  void retire(void* memory);
  Block remove(void* memory) { return blocks_.extract(memory).mapped(); }
  /// The blocks that have been kept longest, as many as pass the limit.
  std::vector<Block> shed() { return shed_down_to(limit_); }
  std::vector<Block> shed_down_to(std::size_t bytes);
  /// Forgets every block, in use or not.
  void clear() { *this = BlockCache(limit_); }

  /// What was asked of the block that starts here, if there is one.
  [[nodiscard]] std::optional<std::size_t> used_bytes(void* memory) const;

 private:
  using Kept = std::multimap<std::pair<Shelf, std::size_t>, Block*>;

  Block& take_out(Kept::iterator place);

  std::size_t limit_;
  std::unordered_map<void*, Block> blocks_;
  Kept kept_;
  std::map<std::int64_t, Kept::iterator> by_turn_;
  std::size_t kept_bytes_ = 0;
  std::int64_t first_turn_ = 0;
  std::int64_t last_turn_ = 0;
};

}  // namespace plumbline::backend::cuda
