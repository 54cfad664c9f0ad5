#include "checker/contracts/kept_arguments.hpp"

#include <gtest/gtest.h>

#include <random>

#include "checker/vendors/catalogue.hpp"

namespace plumbline::contracts {
namespace {

/// From so few values that most fields agree with another call's.
Arguments random_arguments(std::mt19937& engine) {
  const auto seldom = [&] { return engine() % 8 == 0; };
  Arguments arguments{vendors::find_routine(seldom() ? "cublasSgemm_v2" : "cublasDgemm_v2"), seldom()};
  for (const Parameter& parameter : arguments.routine->parameters) {
    Argument& argument = arguments.list.emplace_back(Argument{parameter, seldom() ? 1 : 2});
    if (seldom()) argument.number = static_cast<double>(engine() % 2);
    if (seldom()) argument.targets = std::make_shared<const std::vector<Address>>(1, engine());
    if (seldom()) argument.element = Element::f16;
  }
  if (seldom()) arguments.add(seldom() ? "A.sum" : "mathMode", Kind::other_enum, 1);
  return arguments;
}

TEST(KeptArguments, ComeBackAsTheyWereWhateverTheirKind) {
  for (const std::uint64_t kinds : {1, 7, 1'000'000}) {
    std::mt19937 engine(kinds);
    ArgumentKeeper keeper;
    std::vector<std::pair<Arguments, KeptArguments>> calls;
    for (int call = 0; call < 5000; ++call) {
      const Arguments arguments = random_arguments(engine);
      calls.emplace_back(arguments, keeper.keep(arguments, engine() % kinds));
    }
    for (const auto& [given, kept] : calls) {
      const Arguments restored = kept.restored();
      ASSERT_EQ(restored.routine, given.routine);
      ASSERT_EQ(restored.device_scalars, given.device_scalars);
      ASSERT_TRUE(restored.list == given.list);
    }
  }
}

}  // namespace
}  // namespace plumbline::contracts
