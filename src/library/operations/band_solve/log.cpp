#include "library/operations/band_solve/log.hpp"

#include <cstring>

namespace plumbline::detail::band {
namespace {

/// Below this order a GPU takes its first two steps in one go, since a wait would cost more than the columns it saves.
constexpr Index least_order_to_wait = Index{1} << 19;

}  // namespace

Log::Log(backend::Backend& backend, Index columns)
    : backend_(backend), columns_(columns), levels_(backend, start_of(Progress::most_steps)) {
  clear();
}

Log Log::on_host(const Log& source) {
  Log copy(backend::cpu_backend(), source.columns_);
  source.backend_.download(copy.sides(), source.sides(), source.columns_ * sizeof(backend::Level));
  return copy;
}

Index Log::start_of(int step) const {
  return columns_ * (1 + step * Index{sizeof(backend::Reading) / sizeof(backend::Level)});
}

void Log::clear() const { backend::clear_levels(backend_, levels_.data(), levels_.size()); }

std::optional<Outcome> Log::refine(Setting setting, const Step& step) const {
  std::vector<backend::Level> levels;
  std::vector<backend::Reading> readings(columns_);
  const auto take = [&](int k, Index first_column) {
    step(first_column, reinterpret_cast<backend::Reading*>(levels_.data() + start_of(k)));
  };
  const auto fetch = [&](int steps) {
    const Index known = std::ssize(levels);
    levels.resize(start_of(steps));
    backend_.download(&levels[known], levels_.data() + known, (levels.size() - known) * sizeof(backend::Level));
  };
  const auto readings_of = [&](int k) {
    std::memcpy(static_cast<void*>(readings.data()), &levels[start_of(k)], columns_ * sizeof(backend::Reading));
    return std::span<const backend::Reading>(readings);
  };

  const bool runs_ahead = backend_.gpu_index() >= 0 && setting.order < least_order_to_wait;
  int steps = 0;
  take(steps++, backend::probe_column);
  if (runs_ahead) take(steps++, backend::gauge_column);
  fetch(steps);
  const std::span sides(levels.data(), columns_);
  if (std::ranges::max(sides) == backend::non_finite_level) return std::nullopt;
  Progress progress(setting, sides);
  progress.add(backend::probe_column, readings_of(0));
  if (runs_ahead) progress.add(backend::gauge_column, readings_of(1));
  for (; progress.goes_on(); ++steps) {
    const Index first_column = progress.first_open_column();
    take(steps, first_column);
    fetch(steps + 1);
    progress.add(first_column, readings_of(steps));
  }
  return progress.outcome();
}

}  // namespace plumbline::detail::band
