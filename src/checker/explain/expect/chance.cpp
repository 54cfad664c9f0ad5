#include "checker/explain/expect/chance.hpp"

#include <set>

namespace plumbline::explain {
namespace {

/// These two bound the work of judging whether a match could be chance.
constexpr std::size_t most_witnesses = 64;
constexpr std::size_t most_samples = 256;
/// A value this many times closer than the typed digits ask is exactly that number, not one rounded to it.
constexpr double exact_closeness = 100;
/// Counted as round before any sample is taken, so that a few samples cannot make roundness look rare.
constexpr double prior_samples = 4;

/// Whether the value has no more digits than the typed number has.
bool is_round(Number value, const model::TypedNumber& typed) {
  const double unit = 2 * typed.tolerance.real();
  return unit > 0 && std::abs(std::remainder(value.real(), unit)) <= unit / (2 * exact_closeness);
}

}  // namespace

Chance::Chance(Expected expected, const Comparison* actual) : expected_(expected) {
  // Zeros and repeated values come from structure, which many variants share.
  std::set<std::pair<double, double>> seen;
  for (std::size_t k = 0; k < expected.size() && witnesses_.size() < most_witnesses; ++k) {
    const double size = std::abs(expected[k].value);
    if (size == 0 || !std::isfinite(size) || (actual != nullptr && actual->agrees(k))) continue;
    const double instead = actual != nullptr ? std::abs(actual->cells[k].value) : 0;
    if (seen.emplace(size, std::isnan(instead) ? 0 : instead).second) witnesses_.push_back({k});
  }
  if (actual != nullptr) add_miss(*actual);
}

void Chance::add_miss(const Comparison& miss) {
  for (Witness& witness : witnesses_) {
    const Number value = miss.cells[witness.index].value;
    if (witness.distances.size() == most_samples || !model::is_finite(value)) continue;
    witness.distances.push_back(std::abs(value - expected_[witness.index].value));
    ++samples_;
    round_samples_ += is_round(value, expected_[witness.index]) ? 1 : 0;
  }
}

double Chance::of(const Comparison& hit, std::size_t trials) const {
  const double widest = largest_of(expected_);
  const double roundness = (round_samples_ + prior_samples) / (samples_ + prior_samples);
  auto chance = static_cast<double>(trials);
  for (Witness witness : witnesses_) {
    const Comparison::Cell& cell = hit.cells[witness.index];
    const model::TypedNumber& typed = expected_[witness.index];
    if (!cell.written) continue;
    std::ranges::sort(witness.distances);
    const double spread =
        witness.distances.empty() ? widest : std::min(widest, witness.distances[witness.distances.size() / 2]);
    // Half of all wrong answers lie within the spread, on either side.
    const double window = (typed.tolerance.real() + cell.slack) / 2;
    const bool exact = std::abs(cell.value - typed.value) + cell.slack <= typed.tolerance.real() / exact_closeness;
    const int parts = typed.value.real() != 0 && typed.value.imag() != 0 ? 2 : 1;
    chance *= std::pow(window < spread ? window / spread : 1, parts) * (exact ? roundness : 1);
  }
  return chance;
}

}  // namespace plumbline::explain
