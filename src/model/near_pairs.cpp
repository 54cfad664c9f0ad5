// A sweep over intervals. Interleaved footprints all have much the same range, but differ in their addresses modulo the
// stride that they share, so where that leaves fewer pairs, the sweep runs over those remainders.
#include "model/near_pairs.hpp"

#include <set>
#include <vector>

namespace plumbline::model {
namespace {

/// So few intervals have fewer pairs than it costs to look for a better order.
constexpr std::size_t few_intervals = 16;

struct Interval {
  ByteRange span;
  std::size_t claim;
  bool writes;
};
using Intervals = std::vector<Interval>;

void sort(Intervals& intervals) {
  std::ranges::sort(intervals, {}, [](const Interval& i) { return std::tuple{i.span.begin, !i.writes, i.claim}; });
}

/// Each output looks among the intervals that start inside it, and each input among the outputs that do.
bool sweep(std::span<const Interval> sorted, const std::function<bool(std::size_t, std::size_t)>& visit) {
  std::vector<std::size_t> next_output(sorted.size() + 1, sorted.size());
  for (std::size_t i = sorted.size(); i-- > 0;) next_output[i] = sorted[i].writes ? i : next_output[i + 1];
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const Interval& a = sorted[i];
    const auto after = [&](std::size_t j) { return a.writes ? j + 1 : next_output[j + 1]; };
    for (std::size_t j = after(i); j < sorted.size() && sorted[j].span.begin < a.span.end; j = after(j)) {
      const Interval& b = sorted[j];
      if (a.claim != b.claim && !(a.writes ? visit(a.claim, b.claim) : visit(b.claim, a.claim))) return false;
    }
  }
  return true;
}

/// The number of pairs that sweep() would visit.
std::size_t pairs_in(std::span<const Interval> sorted) {
  std::vector<std::size_t> outputs_before(sorted.size() + 1);
  for (std::size_t i = 0; i < sorted.size(); ++i)
    outputs_before[i + 1] = outputs_before[i] + (sorted[i].writes ? 1 : 0);
  std::size_t pairs = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const auto starts_inside = [&](const Interval& other) { return other.span.begin < sorted[i].span.end; };
    const auto end = static_cast<std::size_t>(std::ranges::partition_point(sorted, starts_inside) - sorted.begin());
    pairs += sorted[i].writes ? end - i - 1 : outputs_before[end] - outputs_before[i + 1];
  }
  return pairs;
}

/// A claim whose remainders wrap around is two intervals.
Intervals remainders(std::span<const Claim> claims, std::span<const Interval> cluster, Address period) {
  Intervals all;
  for (const Interval& interval : cluster) {
    const ByteRange bytes = folded(claims[interval.claim].cells, static_cast<Index>(period));
    const Address begin = bytes.begin % period;
    const Address end = begin + std::min(bytes.size(), period);
    all.push_back({{begin, std::min(end, period)}, interval.claim, interval.writes});
    if (end > period) all.push_back({{0, end - period}, interval.claim, interval.writes});
  }
  sort(all);
  return all;
}

Intervals best_order(std::span<const Claim> claims, std::span<const Interval> cluster) {
  std::set<Address> periods;
  for (const Interval& interval : cluster) {
    const Footprint& cells = claims[interval.claim].cells;
    const Index stride = std::max(cells.rows > 1 ? std::abs(cells.row_stride) : 0,
                                  cells.columns > 1 ? std::abs(cells.column_stride) : 0);
    if (interval.writes && stride > 1 && periods.size() < few_intervals) periods.insert(stride * cells.element_bytes);
  }
  Intervals best(cluster.begin(), cluster.end());
  for (const Address period : periods)
    if (Intervals other = remainders(claims, cluster, period); pairs_in(other) < pairs_in(best))
      best = std::move(other);
  return best;
}

}  // namespace

void for_each_near_pair(std::span<const Claim> claims, const std::function<bool(std::size_t, std::size_t)>& visit) {
  Intervals all;
  all.reserve(claims.size());
  for (std::size_t i = 0; i < claims.size(); ++i)
    if (const ByteRange bytes = claims[i].cells.range(); !bytes.empty()) all.push_back({bytes, i, claims[i].writes});
  sort(all);
  for (auto first = all.begin(); first != all.end();) {
    auto last = first + 1;
    for (Address end = first->span.end; last != all.end() && last->span.begin < end; ++last)
      end = std::max(end, last->span.end);
    const std::span<const Interval> cluster(first, last);
    first = last;
    if (cluster.size() == 1) continue;
    if (!(cluster.size() <= few_intervals ? sweep(cluster, visit) : sweep(best_order(claims, cluster), visit))) return;
  }
}

}  // namespace plumbline::model
