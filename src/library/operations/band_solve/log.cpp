#include "library/operations/band_solve/log.hpp"

namespace plumbline::detail::band {
namespace {

/// Below this many entries in the band a GPU takes several steps in one go, since a wait would cost more than the
/// columns that it saves.
constexpr Index least_entries_to_wait = Index{1} << 23;
/// Further ahead, the rate of the last step says little.
constexpr int most_steps_ahead = 4;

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
  const bool runs_ahead = backend_.gpu_index() >= 0 && setting.order * setting.width < least_entries_to_wait;
  const backend::Buffer<backend::Level> inbox(backend_, start_of(most_steps_ahead), backend::Memory::shared);
  int steps = 0;
  const auto take = [&](Index first_column) {
    step(first_column, reinterpret_cast<backend::Reading*>(levels_.data() + start_of(steps++)));
  };
  // The inbox then starts with the level at `start`.
  const auto fetch = [&](Index start) {
    backend_.download(inbox.data(), levels_.data() + start, (start_of(steps) - start) * sizeof(backend::Level));
  };
  const auto readings_at = [&](Index place) {
    return std::span(reinterpret_cast<const backend::Reading*>(inbox.data() + place), columns_);
  };

  take(backend::probe_column);
  if (runs_ahead) take(backend::gauge_column);
  fetch(0);
  const std::span sides(inbox.data(), columns_);
  if (std::ranges::max(sides) == backend::non_finite_level) return std::nullopt;
  Progress progress(setting, sides);
  progress.add(backend::probe_column, readings_at(start_of(0)));
  if (runs_ahead) progress.add(backend::gauge_column, readings_at(start_of(1)));
  while (progress.goes_on()) {
    const Index first_column = progress.first_open_column();
    const int first = steps;
    const int count = runs_ahead ? std::min(progress.steps_to_come(), most_steps_ahead) : 1;
    while (steps < first + count) take(first_column);
    fetch(start_of(first));
    for (int k = first; k < steps; ++k) progress.add(first_column, readings_at(start_of(k) - start_of(first)));
  }
  return progress.outcome();
}

}  // namespace plumbline::detail::band
