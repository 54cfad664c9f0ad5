// The books of the GPU's pool, which need no GPU.
#include "library/cuda/block_cache.hpp"
#include "library/support/suite.hpp"

namespace plumbline::backend::cuda {
namespace {

constexpr std::size_t mib = 1 << 20;
constexpr Shelf first_stream{nullptr, 1, false};

/// Does as Pool does, with numbers for memory.
class Books {
 public:
  explicit Books(std::size_t limit = 5000 * mib) : cache_(limit) {}

  void* take(std::size_t bytes, Shelf shelf = first_stream, std::uint64_t latest_stamp = 0) {
    if (void* memory = cache_.reuse(shelf, bytes, latest_stamp)) return memory;
    free(cache_.make_room(shelf, bytes));
    const Block block{reinterpret_cast<void*>(++allocations), shelf, cache_.capacity_for(shelf, bytes), bytes};
    EXPECT_GE(block.capacity, bytes);
    cache_.add(block);
    held += block.capacity;
    return block.memory;
  }
  void* give(void* memory, std::uint64_t stamp = 0) {
    cache_.keep(memory, stamp);
    free(cache_.shed());
    return memory;
  }

  std::size_t held = 0;
  std::size_t allocations = 0;

 private:
  void free(const std::vector<Block>& blocks) {
    for (const Block& block : blocks) held -= block.capacity;
  }

  BlockCache cache_;
};

TEST(BlockCache, VariedSizesShareAFewBlocks) {
  test::sweep(30, [](test::Trial& trial) {
    std::vector<std::size_t> sizes(300);
    for (std::size_t& size : sizes) size = trial.one_in(2) ? trial.size(200 * mib) : trial.between(1, 200 * mib);
    if (trial.one_in(2)) std::ranges::sort(sizes);
    if (trial.one_in(2)) std::ranges::reverse(sizes);
    Books books;
    std::size_t most_held = 0;
    std::size_t before = 0;
    for (int pass = 0; pass < 8; ++pass) {
      before = books.allocations;
      for (const std::size_t size : sizes) {
        books.give(books.take(size));
        most_held = std::max(most_held, books.held);
      }
    }
    trial.expect(testing::AssertionResult(most_held <= 4 * std::ranges::max(sizes)) << "held " << most_held);
    trial.expect(testing::AssertionResult(books.allocations == before) << "a warm pass allocated");
  });
}

TEST(BlockCache, ASmallArrayDoesNotTieUpALargeBlock) {
  Books books;
  void* const large = books.give(books.take(100 * mib));
  EXPECT_NE(books.take(10 * mib), large);
  EXPECT_EQ(books.take(60 * mib), large);
}

TEST(BlockCache, ANewStreamWithAnOldHandleGetsNewBlocks) {
  Books books;
  void* last = nullptr;
  for (std::uint64_t stream = 1; stream <= 20; ++stream) {
    void* const memory = books.give(books.take(64 * mib, {nullptr, stream, false}));
    EXPECT_NE(memory, std::exchange(last, memory));
    EXPECT_EQ(books.held, 64 * mib);
  }
  const Shelf capture{nullptr, Shelf::no_stream, false};
  void* const captured = books.give(books.take(64 * mib, capture));
  EXPECT_NE(books.take(64 * mib, capture), captured);
}

TEST(BlockCache, PinnedMemoryWaitsForItsStamp) {
  Books books;
  const Shelf pinned{nullptr, 1, true};
  void* const memory = books.give(books.take(8, pinned), 5);
  EXPECT_NE(books.take(8, pinned, 4), memory);
  EXPECT_EQ(books.take(8, pinned, 5), memory);
}

TEST(BlockCache, TheOldestBlocksGoAtTheLimit) {
  Books books(100 * mib);
  void* const blocks[] = {books.take(40 * mib), books.take(40 * mib), books.take(40 * mib), books.take(500 * mib)};
  for (void* memory : blocks) books.give(memory);
  EXPECT_EQ(books.held, 80 * mib);
  EXPECT_EQ(books.take(40 * mib), blocks[1]);
}

}  // namespace
}  // namespace plumbline::backend::cuda
