#include "workbench.hpp"

namespace plumbline::bench {

Measurement measure(const Platform& platform, const Settings& settings, const Ceilings& ceilings,
                    const Problem& problem) {
  const auto as = [&]<class T>(T) {
    Workbench<T> bench{platform, settings, ceilings, problem.padding};
    std::visit([&](const auto& operation) { measure(bench, operation); }, problem.operation);
    return bench.result;
  };
  if (problem.type == Type::real32) return as(float{});
  if (problem.type == Type::real64) return as(double{});
  return problem.type == Type::complex32 ? as(std::complex<float>{}) : as(std::complex<double>{});
}

}  // namespace plumbline::bench
