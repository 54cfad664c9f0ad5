#include "library/cuda/block_cache.hpp"

#include "library/cuda/tuning.hpp"

#include <algorithm>
#include <bit>

namespace plumbline::backend::cuda {

namespace sizes = tuning::memory;

std::size_t BlockCache::capacity_for(Shelf shelf, std::size_t bytes) const {
  if (bytes > limit_) return bytes;  // It will not be kept.
  bytes = std::max(bytes, shelf.pinned ? sizes::least_pinned_bytes : sizes::least_device_bytes);
  const std::size_t step = std::bit_floor(bytes) / sizes::sizes_per_doubling;
  return std::min((bytes + step - 1) / step * step, std::max(bytes, limit_));
}

void* BlockCache::reuse(Shelf shelf, std::size_t bytes, std::uint64_t latest_stamp) {
  if (shelf.stream == Shelf::no_stream) return nullptr;
  const auto end = kept_.upper_bound({shelf, capacity_for(shelf, bytes) * sizes::loosest_fit});
  const auto found = std::find_if(kept_.lower_bound({shelf, bytes}), end,
                                  [&](const auto& entry) { return entry.second->stamp <= latest_stamp; });
  if (found == end) return nullptr;
  Block& block = take_out(found);
  block.used = bytes;
  return block.memory;
}

std::vector<Block> BlockCache::make_room(Shelf shelf, std::size_t bytes) {
  if (shelf.stream == Shelf::no_stream) return {};
  std::vector<Kept::iterator> doomed;
  const auto doom_streams = [&](std::uint64_t first, std::uint64_t last) {
    const auto end = kept_.upper_bound({{shelf.handle, last, true}, SIZE_MAX});
    for (auto place = kept_.lower_bound({{shelf.handle, first, false}, 0}); place != end; ++place)
      doomed.push_back(place);
  };
  if (shelf.stream > 0) doom_streams(0, shelf.stream - 1);
  doom_streams(shelf.stream + 1, Shelf::no_stream);
  const auto larger = kept_.lower_bound({shelf, bytes});
  if (bytes <= limit_ && larger != kept_.lower_bound({shelf, bytes / sizes::loosest_fit}))
    doomed.push_back(std::prev(larger));

  std::size_t gain = 0;
  for (const auto place : doomed) gain += place->second->capacity;
  if (gain < sizes::least_freed_bytes) return {};
  std::vector<Block> freed(doomed.size());
  std::ranges::transform(doomed, freed.begin(), [&](Kept::iterator place) { return remove(take_out(place).memory); });
  return freed;
}

void BlockCache::keep(void* memory, std::uint64_t stamp) {
  Block& block = blocks_.at(memory);
  block.used = 0;
  block.stamp = stamp;
  // One that passes the limit alone goes first, so that it does not take all others with it.
  block.turn = block.capacity > limit_ ? --first_turn_ : ++last_turn_;
  by_turn_.emplace(block.turn, kept_.emplace(std::pair(block.shelf, block.capacity), &block));
  kept_bytes_ += block.capacity;
}

void BlockCache::retire(void* memory) {
  blocks_.at(memory).shelf.stream = Shelf::no_stream;
  keep(memory, 0);
}

std::vector<Block> BlockCache::shed_down_to(std::size_t bytes) {
  std::vector<Block> freed;
  while (kept_bytes_ > bytes) freed.push_back(remove(take_out(by_turn_.begin()->second).memory));
  return freed;
}

std::optional<std::size_t> BlockCache::used_bytes(void* memory) const {
  const auto found = blocks_.find(memory);
  return found == blocks_.end() ? std::nullopt : std::optional(found->second.used);
}

Block& BlockCache::take_out(Kept::iterator place) {
  Block& block = *place->second;
  kept_.erase(place);
  by_turn_.erase(block.turn);
  kept_bytes_ -= block.capacity;
  return block;
}

}  // namespace plumbline::backend::cuda
