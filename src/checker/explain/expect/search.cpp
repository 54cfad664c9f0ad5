#include "checker/explain/expect/search.hpp"

#include <array>
#include <bit>
#include <unordered_set>

#include "checker/contracts/digest.hpp"
#include "checker/explain/expect/chance.hpp"

namespace plumbline::explain {
namespace {

/// For one, two and three changes. Several mistakes at once are rare, so they need stronger evidence.
constexpr std::array<double, most_changes> most_chance{5e-3, 1e-4, 1e-5};
/// Elements that the variants may touch in all: a few seconds' work.
constexpr double most_work = 1e8;
constexpr double least_runs = 100;
/// Only a variant that is this close, relative to the largest number, has its rounding errors estimated.
constexpr double near = 0.05;

class Hash {
 public:
  void add(std::uint64_t word) { value_ = contracts::mixed(value_, word) + 1; }  // So that zeros count.
  void add(Number number) {
    add(std::bit_cast<std::uint64_t>(number.real() + 0.0));
    add(std::bit_cast<std::uint64_t>(number.imag() + 0.0));
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

std::uint64_t hash_of(const Variant& variant) {
  Hash hash;
  hash.add(reinterpret_cast<Address>(variant.arguments.routine));
  hash.add(reinterpret_cast<Address>(variant.packing));
  for (const std::string_view name : variant.by_rows) hash.add(std::hash<std::string_view>{}(name));
  for (const Argument& argument : variant.arguments.list)
    argument.number ? hash.add(*argument.number) : hash.add(argument.address());
  return hash.value();
}

std::uint64_t hash_of(const Comparison& comparison) {
  Hash hash;
  for (const Comparison::Cell& cell : comparison.cells) hash.add(cell.value);
  return hash.value();
}

struct Hit {
  Explanation explanation;
  Comparison comparison;
  int changes;
  std::size_t arguments;
};

class Search {
 public:
  Search(Replay& replay, std::size_t operand, Expected expected, const Comparison* actual)
      : replay_(replay),
        operand_(operand),
        expected_(expected),
        margin_(near * largest_of(expected)),
        changes_(plausible_changes(replay.call(), [&](const Operand& of) { return replay.room(of); })),
        chance_(expected, actual) {
    double work = 0;
    for (const Operand& touched : replay.call().operands)
      if (touched.role != Role::workspace)
        work += static_cast<double>(std::min(
            replay.room(touched), static_cast<Index>(touched.cells.range().size()) / touched.cells.element_bytes));
    most_runs_ = static_cast<std::size_t>(std::max(least_runs, most_work / (work + 1)));
  }

  SearchResult run() {
    const Variant given{replay_.call().arguments};
    variants_.insert(hash_of(given));
    // One step past the first hit shows whether the other reading has an explanation too.
    for (int count = 1; count <= most_changes && (hits_.empty() || count <= hits_.front().changes + 1); ++count) {
      extend(given, 0, count, count);
      trials_.push_back(outcomes_.size());
    }
    std::ranges::stable_sort(hits_, {}, [](const Hit& hit) { return std::pair{hit.changes, hit.arguments}; });
    for (const Hit& hit : hits_) {
      const bool is_likely_chance = chance_.of(hit.comparison, trials_[hit.changes - 1]) > most_chance[hit.changes - 1];
      if (is_likely_chance && result_.explanations.empty()) {
        result_.too_few_digits = true;
        break;
      }
      if (result_.explanations.empty() ||
          (result_.explanations.size() == 1 && !is_likely_chance &&
           hit.explanation.reading != hits_.front().explanation.reading && hit.explanation.reading_matters))
        result_.explanations.push_back(hit.explanation);
    }
    return result_;
  }

 private:
  void extend(const Variant& base, std::size_t first, int left, int count) {
    for (std::size_t i = first; i < changes_.size() && !result_.cut_short; ++i) {
      Variant variant = base;
      changes_[i](variant);
      left > 1 ? extend(variant, i + 1, left - 1, count) : attempt(variant, count);
    }
  }

  void attempt(const Variant& variant, int count) {
    if (!variants_.insert(hash_of(variant)).second) return;
    const auto outcome = replay_.run(variant, operand_);
    if (!outcome) return;
    result_.cut_short = ++result_.tried >= most_runs_;
    const std::vector<Reading> possible = readings(expected_, *outcome);
    for (const Reading reading : possible) {
      Comparison comparison(expected_, *outcome, reading);
      const bool is_new = outcomes_.insert(hash_of(comparison)).second;
      const std::size_t arguments = changed_arguments(replay_.call().arguments, variant.arguments).size();
      if (comparison.differences(margin_) == 0 && (is_new || is_improvement(reading, count, arguments))) {
        comparison = {expected_, *outcome, reading, rounding_slack(replay_, variant, operand_, *outcome)};
        if (comparison.differences() == 0) {
          hits_.push_back({{variant, reading, possible.size() > 1}, std::move(comparison), count, arguments});
          continue;
        }
      }
      if (is_new) chance_.add_miss(comparison);
    }
  }

  /// Whether a variant that repeats an earlier result could be the better way to get it.
  [[nodiscard]] bool is_improvement(Reading reading, int count, std::size_t arguments) const {
    return !hits_.empty() && std::ranges::none_of(hits_, [&](const Hit& hit) {
      return hit.explanation.reading == reading && std::pair{hit.changes, hit.arguments} <= std::pair{count, arguments};
    });
  }

  Replay& replay_;
  std::size_t operand_;
  Expected expected_;
  double margin_;
  std::vector<Change> changes_;
  Chance chance_;
  std::size_t most_runs_;
  std::unordered_set<std::uint64_t> variants_;
  std::unordered_set<std::uint64_t> outcomes_;
  std::vector<std::size_t> trials_;  ///< Different results after each number of changes.
  std::vector<Hit> hits_;
  SearchResult result_;
};

}  // namespace

SearchResult search(Replay& replay, std::size_t operand, Expected expected, const Comparison* actual) {
  return Search(replay, operand, expected, actual).run();
}

std::vector<std::string_view> changed_arguments(const Arguments& before, const Arguments& after) {
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < before.list.size(); ++i)
    if (before.list[i].value != after.list[i].value || before.list[i].number != after.list[i].number)
      names.push_back(before.list[i].name);
  return names;
}

}  // namespace plumbline::explain
