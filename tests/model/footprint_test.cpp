#include "model/footprint.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "model/near_pairs.hpp"

namespace plumbline::model {
namespace {

const void* pointer(Address address) { return reinterpret_cast<const void*>(address); }

Footprint random_footprint(std::mt19937& engine) {
  const auto draw = [&](Index low, Index high) { return std::uniform_int_distribution<Index>(low, high)(engine); };
  const Index width = Index{1} << draw(0, 3);
  const void* data = pointer(100000 + (draw(0, 3) == 0 ? draw(0, 200) : 8 * draw(0, 25)));
  Footprint a = dense(data, width, draw(0, 6), draw(1, 6), draw(-9, 9), draw(-12, 12));
  switch (draw(0, 5)) {
    case 0:
      a = band(data, width, a.rows, a.columns, draw(0, 3), draw(0, 3), draw(1, 9));
      break;
    case 1:
      a = packed(data, width, a.rows, draw(0, 1) == 1);
      break;
    case 2:
      a = triangle(a, draw(0, 1) == 1, draw(0, 1) == 1);
      break;
    case 3:
      a = strided(data, width, 3 * a.rows, a.row_stride);
      break;
    default:
      break;
  }
  if (draw(0, 3) == 0) {
    a.batches = draw(0, 3);
    a.batch_stride = draw(-30, 30);
  }
  return a;
}

std::multiset<Address> every_byte(const Footprint& a) {
  std::multiset<Address> touched;
  for (Index batch = 0; batch < a.batches; ++batch)
    for (Index j = 0; j < a.columns; ++j)
      for (Index i = 0; i < a.rows; ++i)
        for (Index byte = 0; a.has(i, j) && byte < a.element_bytes; ++byte) touched.insert(a.at(i, j, batch) + byte);
  return touched;
}

TEST(Footprint, AgreesWithEnumeration) {
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): a repeatable test
  for (int trial = 0; trial < 40000; ++trial) {
    const Footprint a = random_footprint(engine);
    const Footprint b = random_footprint(engine);
    const auto in_a = every_byte(a);
    const auto in_b = every_byte(b);
    ASSERT_EQ(a.empty(), in_a.empty()) << trial;
    if (in_a.empty()) continue;
    ASSERT_EQ(a.range(), (ByteRange{*in_a.begin(), *in_a.rbegin() + 1})) << trial;
    ASSERT_EQ(overlaps_itself(a), std::ranges::adjacent_find(in_a) != in_a.end()) << trial;
    const auto shared = shared_byte(a, b);
    ASSERT_EQ(shared.has_value(), std::ranges::any_of(in_a, [&](Address x) { return in_b.contains(x); })) << trial;
    if (!shared) continue;
    ASSERT_TRUE(in_a.contains(*shared) && in_b.contains(*shared)) << trial;
    const Position cell = locate(a, *shared).value_or(Position{-1, -1, -1});
    ASSERT_TRUE(a.has(cell.row, cell.column)) << trial;
    ASSERT_LT(*shared - a.at(cell.row, cell.column, cell.batch), static_cast<Address>(a.element_bytes)) << trial;
  }
}

TEST(NearPairs, IncludeEveryOverlapWithAnOutput) {
  std::mt19937 engine(2);  // NOLINT(bugprone-random-generator-seed): a repeatable test
  const auto draw = [&](Index low, Index high) { return std::uniform_int_distribution<Index>(low, high)(engine); };
  for (int trial = 0; trial < 300; ++trial) {
    const Index leading = draw(20, 120);
    std::vector<Claim> claims(40);
    for (Claim& claim : claims) {
      const Footprint block = dense(pointer(100000 + 8 * draw(0, 2 * leading)), 8, draw(1, 3), draw(1, 4), 1, leading);
      claim = {draw(0, 9) == 0 ? random_footprint(engine) : block, draw(0, 2) == 0};
    }
    std::set<std::pair<std::size_t, std::size_t>> visited;
    for_each_near_pair(claims, [&](std::size_t i, std::size_t j) {
      visited.insert(std::minmax(i, j));
      return claims[i].writes;
    });
    for (std::size_t j = 0; j < claims.size(); ++j)
      for (std::size_t i = 0; i < j; ++i) {
        const bool conflict = (claims[i].writes || claims[j].writes) && overlap(claims[i].cells, claims[j].cells);
        ASSERT_TRUE(!conflict || visited.contains({i, j})) << trial;
      }
  }
}

TEST(NearPairs, InterleavedBatchesHaveNone) {
  constexpr Index count = 20000;
  std::vector<Claim> blocks;
  std::vector<Claim> rows;
  for (Index k = 0; k < count; ++k) {
    blocks.push_back({dense(pointer(4096 + 8 * 4 * k), 8, 4, 4, 1, 4 * count), k % 3 == 0});
    rows.push_back({strided(pointer(4096 + 8 * k), 8, 5, count), true});
  }
  for (const auto& claims : {blocks, rows})
    for_each_near_pair(claims, [](std::size_t i, std::size_t j) {
      ADD_FAILURE() << i << " and " << j;
      return false;
    });
}

TEST(Footprint, InterleavedStridedBatchesTakeLinearTime) {
  constexpr Index count = 100000;
  Footprint a = dense(pointer(4096), 8, 4, 4, 1, 8 * count);
  a.batches = count;
  a.batch_stride = 8;
  Footprint b = a;
  b.address = a.at(4, 0);
  EXPECT_FALSE(overlap(a, b));
  b.address = a.at(3, 0, count - 1);
  EXPECT_TRUE(overlap(a, b));
}

TEST(Footprint, HugeInterleavedBlocksAreJudgedWithoutVisitingThem) {
  const Index n = Index{1} << 28;
  const Footprint top = dense(pointer(4096), 8, n / 2, n, 1, n);
  EXPECT_FALSE(overlap(top, dense(pointer(top.at(n / 2, 0)), 8, n / 2, n, 1, n)));
  EXPECT_TRUE(overlap(top, dense(pointer(top.at(n / 2 - 1, 0)), 8, n / 2, n, 1, n)));
}

TEST(Footprint, AbsurdSizesSaturate) {
  const Index huge = Index{1} << 59;
  EXPECT_GE(dense(pointer(4096), 16, huge, huge, 1, huge).range().size(), Address{1} << 62);
  EXPECT_GE(strided(pointer(4096), 8, INT64_MAX, 1).range().size(), Address{1} << 62);
}

TEST(Footprint, BandAndPackedStorageFollowLapack) {
  EXPECT_EQ(band(pointer(800), 8, 6, 6, 2, 1, 4).at(3, 2), 800U + 8 * (1 + 3 - 2 + 2 * 4));
  EXPECT_EQ(packed(pointer(800), 8, 4, false).at(1, 3), 800U + 8 * 7);
  EXPECT_EQ(packed(pointer(800), 8, 4, true).at(3, 2), 800U + 8 * 8);
}

}  // namespace
}  // namespace plumbline::model
