#include "workbench.hpp"

#include <cmath>

namespace plumbline::bench {
namespace {

/// With an even number of elements in memory.
template <class T> Matrix<T> padded(Device device, Index height, Index columns) {
  const bool odd = height * columns % 2 == 1;
  return Matrix<T>::uninitialized(device, height + (odd && columns == 1), columns + (odd && columns > 1));
}

}  // namespace

template <class T> MatrixView<T> Workbench<T>::blank(Index rows, Index columns) const {
  Matrix<T> memory = padded<T>(device, rows + padding, columns);
  std::ignore = memory.data();  // The vendor's writes count too.
  return memory.block(0, 0, rows, columns);
}

template <class T> MatrixView<T> Workbench<T>::random(Index rows, Index columns, double deviation) const {
  Matrix<T> memory = padded<T>(device, rows + padding, columns);
  vendor.randomize(reinterpret_cast<Real<T>*>(memory.data()), memory.size() * (is_complex<T> ? 2 : 1), deviation);
  return memory.block(0, 0, rows, columns);
}

/// The vendor subtracts, so that a fault in our add() cannot hide one in our transpose().
template <class T> double Workbench<T>::difference(const View& ours, const View& theirs) const {
  Matrix<T> work(device, ours.rows(), ours.columns());
  vendor.add(Op::none, theirs, 0, ours, work.view());
  const double size = vendor.norm(work.data(), work.size());
  vendor.add(Op::none, theirs, -1, ours, work.view());
  return vendor.norm(work.data(), work.size()) / size;
}

template <class T> double Workbench<T>::residual(const View& a, const View& b, const View& x) const {
  Matrix<T> r(device, b);
  vendor.multiply(-1, a, x, 1, r.view());
  return vendor.norm(r.data(), r.size());
}

template <class T> void Workbench<T>::compare(const Contender& ours, const Contender& theirs, const View& output) {
  add(0, output, 0, output, output);
  ours.once();
  Matrix<T> our_output(device, output.rows(), output.columns());
  vendor.add(Op::none, output, 0, our_output.view(), our_output.view());
  theirs.once();
  const double error = difference(our_output.view(), output);
  if (std::isnan(error) || error > result.error) result.error = error;
}

template <class T> void Workbench<T>::time_extra(const std::string& name, const Contender& contender, bool warm_up) {
  if (!settings.extras) return;
  if (warm_up) contender.once();
  result.other_times[name] = race(platform, settings, {contender}).front();
}

template <class T>
void Workbench<T>::finish(const Contender& ours, const std::vector<Contender>& theirs, double bytes, double flops) {
  std::vector<Contender> all{ours};
  if (settings.time_vendor) all.insert(all.end(), theirs.begin(), theirs.end());
  const std::vector<double> times = race(platform, settings, all);
  device.synchronize();
  result.ours = times.front();
  fastest = std::min_element(times.begin() + 1, times.end()) - (times.begin() + 1);
  if (times.size() > 1) result.vendor = times[1 + fastest];
  result.floor = std::max(bytes / ceilings.bytes_per_second, flops * (is_complex<T> ? 4 : 1) / ceilings.flops);
}

template struct Workbench<float>;
template struct Workbench<double>;
template struct Workbench<std::complex<float>>;
template struct Workbench<std::complex<double>>;

}  // namespace plumbline::bench
