#include "library/support/suite.hpp"

#include <cmath>
#include <cstdlib>

namespace plumbline::test {
namespace {

class DeviceTest : public testing::Test {
 public:
  DeviceTest(bool on_gpu, void (*body)(Device)) : on_gpu_(on_gpu), body_(body) {}

 private:
  void TestBody() override {
    if (on_gpu_ && Device::gpu_count() == 0) GTEST_SKIP() << "no GPU";
    const Device device = on_gpu_ ? Device::gpu() : Device::cpu();
    body_(device);
    // No fault may be left for the next test to find.
    device.synchronize();
  }

  bool on_gpu_;
  void (*body_)(Device);
};

double effort() {
  const char* text = std::getenv("PLUMBLINE_TEST_EFFORT");
  return text == nullptr ? 1 : std::stod(text);
}

}  // namespace

bool register_test(const char* suite, const char* name, const char* file, int line,
                   std::initializer_list<Variant> variants) noexcept {
  for (const bool on_gpu : {false, true}) {
    const std::string full_suite = std::string(on_gpu ? "Gpu/" : "Cpu/") + suite;
    for (const Variant& variant : variants)
      testing::RegisterTest(
          full_suite.c_str(), (std::string(name) + variant.suffix).c_str(), nullptr, nullptr, file, line,
          [on_gpu, body = variant.body] { return std::make_unique<DeviceTest>(on_gpu, body).release(); });
  }
  return true;
}

testing::AssertionResult refuses(const std::function<void()>& action, ErrorCode code, std::string_view words) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

Index Random::size(Index most) {
  const double exponent = std::abs(real()) * std::log2(static_cast<double>(most) + 1);
  const double value = one_in(3) ? std::exp2(std::round(exponent)) + between(-1, 1) : std::exp2(exponent);
  return std::clamp<Index>(static_cast<Index>(value), 1, most);
}

void Trial::expect(const testing::AssertionResult& result) {
  if (result || failed_) return;
  failed_ = true;
  ADD_FAILURE() << description_ << result.message();
}

void sweep(int count, const std::function<void(Trial&)>& body) {
  constexpr int most_failures = 4;
  std::uint64_t seed = 0;
  for (const char letter : std::string_view(testing::UnitTest::GetInstance()->current_test_info()->name()))
    seed = Random(seed + letter).bits();
  int failures = 0;
  for (int index = 0; index < count * effort() && failures < most_failures; ++index) {
    Trial trial(Random(seed + index).bits());
    trial.note("case {}", index);
    try {
      body(trial);
    } catch (const Error& error) {
      trial.expect(testing::AssertionFailure() << "threw " << error.what());
    }
    failures += trial.failed();
  }
}

}  // namespace plumbline::test
