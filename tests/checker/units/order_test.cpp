// The vector clocks, against the graph of what waits for what.
#include "checker/state/order.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace plumbline::state {
namespace {

TEST(Order, AStreamAtAnOldAddressLeavesOldWorkBlocking) {
  Order order;
  const Moment old = order.enqueue({.key = 8});
  order.enqueue({.key = 8, .blocking = false});
  EXPECT_TRUE(order.precedes(old, order.enqueue({}).lane));
}

TEST(Order, AgreesWithTheSetsOfEarlierWork) {
  constexpr std::size_t steps = 200;
  constexpr std::size_t streams = 6;
  using Set = std::bitset<steps>;
  const auto stream = [](std::size_t key) { return Stream{.key = key, .blocking = key < streams / 2}; };
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed): the test must repeat.
  for (int trial = 0; trial < 20; ++trial) {
    Order order;
    std::vector<Moment> work;
    std::array<Set, streams> before{};
    Set host;
    Set recorded;
    while (work.size() < steps) {
      const std::size_t key = engine() % streams;
      const auto step = engine() % 32;
      if (step == 0) {
        order.synchronize_all();
        for (const Set& set : before) host |= set;
      }
      for (std::size_t other = 0; other < streams; ++other)
        if (stream(key).follows(stream(other))) before[key] |= before[other];
      if (step % 8 == 1) {
        order.record_event(1, stream(key));
        recorded = before[key];
      } else if (step % 8 == 2) {
        order.wait_for_event(stream(key), 1);
        before[key] |= recorded;
      }
      const Moment moment = order.enqueue(stream(key));
      for (std::size_t i = 0; i < work.size(); ++i)
        ASSERT_EQ(order.precedes(work[i], moment.lane), before[key][i] || host[i]) << trial << ' ' << i;
      before[key].set(work.size());
      work.push_back(moment);
    }
  }
}

}  // namespace
}  // namespace plumbline::state
