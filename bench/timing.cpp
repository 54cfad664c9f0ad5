#include "timing.hpp"

#include <limits>

namespace plumbline::bench {
namespace {

double median_time(const Platform& platform, const Settings& settings, const Contender& contender) {
  std::vector<double> times;
  double total = 0;
  while (std::ssize(times) < settings.repeats && total < settings.seconds) {
    contender.prepare();
    times.push_back(platform.time(contender.run));
    total += times.back();
  }
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

}  // namespace

std::vector<double> race(const Platform& platform, const Settings& settings, const std::vector<Contender>& contenders) {
  std::vector<double> best(contenders.size(), std::numeric_limits<double>::infinity());
  for (double spent = 0; spent < settings.settling;) {
    contenders.front().prepare();
    spent += platform.time(contenders.front().run);
  }
  for (int round = 0; round < settings.rounds; ++round) {
    for (std::size_t k = 0; k < contenders.size(); ++k)
      best[k] = std::min(best[k], median_time(platform, settings, contenders[k]));
    if (std::ranges::min(best) > settings.steady) break;
  }
  return best;
}

Ceilings measure_ceilings(const Platform& platform, const Settings& settings) {
  const Index n = platform.device.is_gpu() ? 16384 : 4096;
  const Index order = platform.device.is_gpu() ? 8192 : 1024;
  Vendor<double>& vendor = platform.vendor<double>();
  auto source = Matrix<double>::uninitialized(platform.device, n, n);
  auto target = Matrix<double>::uninitialized(platform.device, n, n);
  vendor.randomize(source.data(), n * n, 1);
  const auto square = [&](double* data) { return view(platform.device, data, order, order, Order::column_major); };
  const auto a = square(source.data());
  const auto b = square(source.data() + order * order);
  const auto c = square(target.data());
  const std::vector<Contender> contenders{
      {[&] { platform.copy(target.data(), source.data(), n * n * sizeof(double)); }},
      {[&] { vendor.multiply(1, a, b, 0, c); }}};
  for (const Contender& contender : contenders) contender.once();
  const std::vector<double> times = race(platform, settings, contenders);
  return {2.0 * n * n * sizeof(double) / times[0], 2.0 * order * order * order / times[1]};
}

}  // namespace plumbline::bench
