// Allocations that a pool hands out within its own.
#include <gtest/gtest.h>

#include "checker/state/memory.hpp"

namespace plumbline::state {
namespace {

class Pieces : public testing::Test {
 protected:
  Pieces() { memory.add({.bytes = pool, .kind = MemoryKind::managed}); }

  ByteRange holder(Address address) {
    const Allocation* found = memory.find(address);
    return found != nullptr ? found->bytes : ByteRange{};
  }

  static constexpr ByteRange pool{1000, 2000};
  static constexpr ByteRange piece{1000, 1200};
  Memory memory;
};

TEST_F(Pieces, TheInnermostCounts) {
  constexpr ByteRange inner{1100, 1150};
  ASSERT_TRUE(memory.add_piece(piece, {7}, "PyTorch"));
  ASSERT_TRUE(memory.add_piece(inner, {8}, "CuPy"));
  EXPECT_EQ(holder(1000), piece);
  EXPECT_EQ(holder(1100), inner);
  EXPECT_EQ(holder(1150), piece);
  EXPECT_EQ(holder(1200), pool);
  EXPECT_EQ(memory.find(1100)->made.caller, 8U);
  EXPECT_EQ(memory.find(1100)->kind, MemoryKind::managed);
  EXPECT_EQ(memory.outermost(1100)->bytes, pool);
  EXPECT_EQ(memory.before(1050)->bytes, piece);
}

TEST_F(Pieces, OneNeedsALivePoolAroundAllOfIt) {
  EXPECT_FALSE(memory.add_piece({1900, 2001}, {}, "PyTorch"));
  EXPECT_FALSE(memory.add_piece({500, 600}, {}, "PyTorch"));
  memory.mark_freed(*memory.find(1000), {});
  EXPECT_FALSE(memory.add_piece(piece, {}, "PyTorch"));
}

TEST_F(Pieces, AFreedOneIsKnownUntilItsPlaceIsUsedAgain) {
  memory.add_piece(piece, {}, "PyTorch");
  memory.mark_freed(*memory.find(1000), {});
  EXPECT_TRUE(memory.find(1100)->freed);
  EXPECT_FALSE(memory.outermost(1100)->freed);
  memory.add_piece({1000, 1050}, {}, "PyTorch");
  EXPECT_FALSE(memory.find(1000)->freed);
  EXPECT_EQ(memory.find(1000)->depth, 1);
  EXPECT_EQ(holder(1100), pool);
}

TEST_F(Pieces, OneReplacesAnotherOfItsPoolWhoseReturnWentUnseen) {
  memory.add_piece(piece, {}, "CuPy");
  EXPECT_EQ(memory.add_piece({1000, 1050}, {}, "CuPy")->depth, 1);
  EXPECT_EQ(holder(1100), pool);
}

TEST_F(Pieces, EachPoolTakesBackItsOwn) {
  memory.add_piece(piece, {}, "PyTorch");
  memory.add_piece({1000, 1050}, {}, "CuPy");
  EXPECT_EQ(memory.piece_at(1000, "PyTorch")->bytes, piece);
  EXPECT_EQ(memory.piece_at(1000, "CuPy")->depth, 2);
  EXPECT_EQ(memory.piece_at(1001, "CuPy"), nullptr);
}

TEST_F(Pieces, OneThatFitsNoPoolStillEndsThoseBeforeIt) {
  memory.mark_freed(*memory.add_piece({1900, 2000}, {}, "PyTorch"), {});
  EXPECT_FALSE(memory.add_piece({1900, 2100}, {}, "PyTorch"));
  EXPECT_EQ(holder(1900), pool);
}

TEST_F(Pieces, TheyGoWithTheirPool) {
  memory.add_piece(piece, {}, "PyTorch");
  memory.mark_freed(*memory.outermost(1000), {});
  EXPECT_EQ(holder(1000), pool);
  EXPECT_TRUE(memory.find(1000)->freed);

  memory.add({pool});
  memory.add_piece(piece, {}, "PyTorch");
  memory.add({{1900, 2100}});
  EXPECT_EQ(memory.find(1000), nullptr);
}

}  // namespace
}  // namespace plumbline::state
