// The library writes these results into the caller's memory, and a symbol's name need not change when they grow. Built
// with a release's headers, this reads every member, and sees that nothing was written behind them.
#include <plumbline/plumbline.hpp>

#include <array>
#include <cmath>
#include <cstdio>

namespace pl = plumbline;

namespace {

using Fence = std::array<unsigned char, 256>;

template <class Result> struct Fenced {
  Fence& untouched() { return *reinterpret_cast<Fence*>(bytes.data() + sizeof(Result)); }
  template <class Make> Result& fill(const Make& make) { return *new (bytes.data()) Result(make()); }

  alignas(Result) std::array<unsigned char, sizeof(Result) + sizeof(Fence)> bytes{};
};

template <class Make, class Holds> bool returns(const char* what, const Make& make, const Holds& holds) {
  Fenced<decltype(make())> place;
  auto& result = place.fill(make);
  const bool right = place.untouched() == Fence{} && result.rank == 2 && result.condition > 1 &&
                     std::abs(result.residual_norm - std::sqrt(1.5)) < 1e-12 && result.residual_norms.size() == 1 &&
                     !to_string(result.route).empty() && holds(result);
  std::destroy_at(&result);
  if (!right) std::printf("wrong: %s\n", what);
  return right;
}

bool is_solution(const std::vector<double>& x) {
  return x.size() == 2 && std::abs(x[0] - 1.5) + std::abs(x[1] - 1.5) < 1e-12;
}

}  // namespace

int main() try {
  const pl::Device device = pl::Device::automatic();
  const pl::Matrix<double> a(device, {{1, 0}, {1, 1}, {1, 2}});
  const pl::Vector<double> b(device, {1, 4, 4});
  pl::Vector<double> x(device, 2);
  pl::StreamingLeastSquares<double> problem(device, 2);
  problem.add_rows(a, b);
  const bool whole = returns(
      "least_squares", [&] { return pl::least_squares(a, b, x, {.rank_tolerance = 1e-9}); },
      [&](const auto&) { return is_solution(x.to_host()); });
  const bool streamed = returns(
      "StreamingLeastSquares::solve", [&] { return problem.solve(); },
      [](const auto& fit) { return is_solution(fit.x.to_host(pl::Order::column_major)); });
  return whole && streamed ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
