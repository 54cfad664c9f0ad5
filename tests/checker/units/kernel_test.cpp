// What is inferred of a kernel's accesses, and when that is taken to meet a call's operand.
#include <gtest/gtest.h>

#include <random>

#include "checker/state/kernel_signature.hpp"

namespace plumbline::state {
namespace {

constexpr Index count = 1024;
constexpr Address array_bytes = count * sizeof(double);
/// Three allocations, back to back.
constexpr Address x = 1 << 20;
constexpr Address y = x + array_bytes;
constexpr Address z = y + array_bytes;
constexpr Address middle = x + array_bytes / 2;

Footprint matrix(Address start, Index rows, Index columns = 1, Index leading = 0) {
  return model::dense(reinterpret_cast<const void*>(start), sizeof(double), rows, columns, 1, leading);
}

class Kernels : public testing::Test {
 protected:
  Kernels() {
    for (const Address start : {x, y, z}) memory.add({.bytes = {start, start + array_bytes}, .written = true});
  }

  /// An argument below `x` is an int, unless `sizes` says otherwise.
  KernelLaunch launch(const char* symbol, const std::vector<Address>& arguments, std::vector<std::size_t> sizes = {}) {
    std::vector<const void*> values;
    for (const Address& argument : arguments) {
      values.push_back(&argument);
      if (sizes.size() < values.size()) sizes.push_back(argument < x ? sizeof(int) : sizeof(Address));
    }
    return KernelSignature(symbol, sizes).infer(values, memory);
  }

  /// A letter for each access.
  std::string directions(const char* symbol, const std::vector<Address>& arguments,
                         std::vector<std::size_t> sizes = {}) {
    std::string letters;
    for (const KernelAccess& access : launch(symbol, arguments, std::move(sizes)).accesses)
      letters += access.writes ? 'w' : 'r';
    return letters;
  }

  KernelAccess fill(Address start) { return launch("_Z4fillPdi", {start, 1}).accesses.at(0); }

  Memory memory;
};

TEST_F(Kernels, AreNamedAsInSource) {
  EXPECT_EQ(launch("_Z4fillPdi", {x, 1}).name, "fill");
  EXPECT_EQ(launch("_ZN12_GLOBAL__N_15twiceIdEEvPT_PKS1_i", {x, y, 1}).name, "twice");
  EXPECT_EQ(launch("_ZN2ns4eachIZ4mainEUliiE_EEvT_Pd", {1, x}).name, "each");
  EXPECT_EQ(launch("plain", {}).name, "plain");
}

TEST_F(Kernels, ConstTellsInputsFromOutputs) {
  EXPECT_EQ(directions("_ZN12_GLOBAL__N_15twiceIdEEvPT_PKS1_i", {x, y, 1}), "wr");
  EXPECT_EQ(directions("_Z1kPKdPdS1_i", {x, y, z, 1}), "rww");
  EXPECT_EQ(directions("_Z1kPPKdPKPdi", {x, y, 1}), "wr");  // double const** and double* const*
  EXPECT_EQ(directions("_ZN2ns4eachIZ4mainEUliiE_EEvT_Pd", {1, x}), "w");
}

TEST_F(Kernels, WithoutConstTheOutputIsBlankOrLast) {
  EXPECT_EQ(directions("_Z1kPdS_S_i", {x, y, z, 1}), "rrw");
  EXPECT_EQ(directions("plain", {x, y, z, 1}), "rrr");
  memory.find(x)->written = false;
  EXPECT_EQ(directions("_Z1kPdS_S_i", {x, y, z, 1}), "wrr");
  EXPECT_EQ(directions("plain", {x, y, z, 1}), "wrr");
}

TEST_F(Kernels, AnArrayThatUnseenWorkMayHaveFilledIsNoOutputForBeingBlank) {
  for (const Address start : {x, y}) memory.find(start)->written = false;
  EXPECT_EQ(directions("_Z1kPdS_i", {x, y, 1}), "ww");
  EXPECT_EQ(directions("_Z1k4View", {x}, {24}), "");
  EXPECT_EQ(directions("_Z1kPdS_i", {x, y, 1}), "rw");
  EXPECT_EQ(directions("_Z1kPdS_i", {x, z, 1}), "rr");
  memory.add({.bytes = {z, z + array_bytes}});
  EXPECT_EQ(directions("_Z1kPdS_i", {z, x, 1}), "wr");
}

TEST_F(Kernels, WhatMayBeAnEndMakesNoOutputOfAnInput) {
  EXPECT_EQ(directions("_Z1kPdS_", {x, middle}), "w");
  EXPECT_EQ(directions("_Z1kPdS_", {x, y}), "r");
  EXPECT_EQ(directions("_Z1kPdS_S_", {z, x, y}), "rr");
  EXPECT_EQ(directions("_Z1kPKdPdS1_", {z, x, y}), "rw");
}

TEST_F(Kernels, AMemberOfATemplateMayBeConst) {
  EXPECT_EQ(directions("_Z1kIdEvPT_PN2TrIS0_E2inEi", {x, y, 1}), "rr");  // double*, Tr<double>::in*, int
}

TEST_F(Kernels, OnlyPointersToLiveArraysCount) {
  EXPECT_EQ(directions("_Z1k4Viewl", {x, y}), "");
  EXPECT_EQ(directions("plain", {x}, {24}), "");
  EXPECT_EQ(directions("_Z4fillPdi", {z + array_bytes, 1}), "");
  EXPECT_EQ(directions("_Z4fillPdi", {x}), "");  // The name and the driver disagree.
  EXPECT_EQ(directions("_Z4fill!", {x}), "");
  memory.mark_freed(*memory.find(x), {});
  EXPECT_EQ(directions("_Z4fillPdi", {x, 1}), "");
}

TEST_F(Kernels, AFlagMaySignal) {
  memory.add({.bytes = {z, z + 8}});
  EXPECT_TRUE(launch("_Z1kPdPVi", {x, y}).may_signal);
  EXPECT_TRUE(launch("_Z1kPdPi", {x, z}).may_signal);
  EXPECT_FALSE(launch("_Z1kPdPi", {x, y}).may_signal);
  EXPECT_FALSE(launch("_Z1kPdPKi", {x, z}).may_signal);
  EXPECT_FALSE(launch("_Z1kPdS_", {x, z}).may_signal);
}

TEST_F(Kernels, MeetACallThatLeavesThemNoOtherPart) {
  EXPECT_TRUE(fill(x).meets(matrix(x, count)));
  EXPECT_TRUE(fill(middle).meets(matrix(x, count)));
  EXPECT_TRUE(fill(middle).meets(matrix(middle, 1)));
  EXPECT_TRUE(fill(x).meets(matrix(x, 30, 32, 32)));
  EXPECT_TRUE(fill(x).meets(model::triangle(matrix(x, 32, 32, 32), false, false)));
  EXPECT_TRUE(fill(x).meets(model::band(reinterpret_cast<const void*>(x), sizeof(double), 256, 256, 1, 2, 4)));
  memory.add_piece({y, y + 1024}, {}, "PyTorch")->spare.reset();
  EXPECT_TRUE(fill(y).meets(matrix(y, 100)));

  EXPECT_FALSE(fill(x).meets(matrix(x, count - 1)));
  EXPECT_FALSE(fill(x).meets(matrix(x, 16, 32, 32)));
  EXPECT_FALSE(fill(x + 8).meets(model::triangle(matrix(x, 32, 32, 32), false)));
  EXPECT_FALSE(fill(x).meets(model::strided(reinterpret_cast<const void*>(x), sizeof(double), count / 3 + 1, 3)));
}

TEST_F(Kernels, NeverMeetACallOnAnotherStretch) {
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed): the test must repeat.
  for (int trial = 0; trial < 2000; ++trial) {
    std::array<Index, 4> cuts{};
    for (Index& cut : cuts) cut = engine() % 4 == 0 ? engine() % 2 * count : engine() % count;
    std::ranges::sort(cuts);
    if (engine() % 2 == 0) std::ranges::rotate(cuts, cuts.begin() + 2);
    const auto [first, end, call_first, call_end] = cuts;
    if (first == end || call_first == call_end) continue;
    const Footprint operand = matrix(x + call_first * sizeof(double), call_end - call_first);
    const Address begin = x + first * sizeof(double);
    for (const KernelLaunch& kernel : {launch("_Z4fillPdi", {begin, 1}), launch("_Z4fillPdii", {x, 1, 1}),
                                       launch("_Z4fillPdS_", {begin, x + end * sizeof(double)})}) {
      ASSERT_EQ(kernel.accesses.size(), 1);
      ASSERT_FALSE(kernel.accesses[0].meets(operand)) << trial;
      ASSERT_TRUE(kernel.accesses[0].meets(matrix(x, count))) << trial;
    }
  }
}

}  // namespace
}  // namespace plumbline::state
