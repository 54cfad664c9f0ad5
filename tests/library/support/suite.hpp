// Runs one test body on both back ends, and seeded sweeps that say which case failed.
//
// The tests are named Cpu/Suite.Name/type and Gpu/Suite.Name/type. Without a GPU the latter are skipped.
#pragma once

#include <plumbline/plumbline.hpp>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <functional>
#include <string_view>

/// Defines a test whose body has a `device`.
#define DEVICE_TEST(Suite, Name)                                                                \
  void Suite##Name(::plumbline::Device device);                                                 \
  const bool Suite##Name##Registered =                                                          \
      ::plumbline::test::register_test(#Suite, #Name, __FILE__, __LINE__, {{"", Suite##Name}}); \
  void Suite##Name(::plumbline::Device device)

/// Defines a test whose body has a `device` and an element type `T`.
#define SCALAR_TEST(Suite, Name)                                                                  \
  template <class T> void Suite##Name(::plumbline::Device device);                                \
  const bool Suite##Name##Registered =                                                            \
      ::plumbline::test::register_test(#Suite, #Name, __FILE__, __LINE__,                         \
                                       {{"/float", Suite##Name<float>},                           \
                                        {"/double", Suite##Name<double>},                         \
                                        {"/complex_float", Suite##Name<std::complex<float>>},     \
                                        {"/complex_double", Suite##Name<std::complex<double>>}}); \
  template <class T> void Suite##Name(::plumbline::Device device)

/// The statement throws an Error with this code, whose message holds `words`.
#define EXPECT_REFUSAL(statement, code, words) \
  EXPECT_TRUE(::plumbline::test::refuses([&] { (void)(statement); }, ::plumbline::ErrorCode::code, words))

namespace plumbline::test {

struct Variant {
  const char* suffix;
  void (*body)(Device);
};

bool register_test(const char* suite, const char* name, const char* file, int line,
                   std::initializer_list<Variant> variants) noexcept;

testing::AssertionResult refuses(const std::function<void()>& action, ErrorCode code, std::string_view words);

/// SplitMix64: the same numbers with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  /// In [-1, 1).
  double real() { return static_cast<double>(static_cast<std::int64_t>(bits())) * 0x1p-63; }
  /// From low to high inclusive.
  Index between(Index low, Index high) { return low + static_cast<Index>(bits() % (high - low + 1)); }
  bool one_in(Index count) { return between(1, count) == 1; }
  template <class T> T among(std::initializer_list<T> choices) {
    return std::data(choices)[between(0, std::ssize(choices) - 1)];
  }
  /// From 1 to `most`, spread evenly over the magnitudes, and often at or next to a power of two.
  Index size(Index most);

 private:
  std::uint64_t state_;
};

/// One case of a sweep.
class Trial : public Random {
 public:
  using Random::Random;

  /// Adds to what a failure prints.
  template <class... Values> void note(fmt::format_string<const Values&...> text, const Values&... values) {
    description_ += fmt::vformat(text, fmt::make_format_args(values...)) + "; ";
  }
  void expect(const testing::AssertionResult& result);

  [[nodiscard]] bool failed() const { return failed_; }

 private:
  std::string description_;
  bool failed_ = false;
};

/// Runs `count` cases, times the environment's PLUMBLINE_TEST_EFFORT (default 1), and stops after a few failures. Each
/// case's numbers depend on the test's name and the case's number alone, so both back ends get the same ones.
void sweep(int count, const std::function<void(Trial&)>& body);

}  // namespace plumbline::test
