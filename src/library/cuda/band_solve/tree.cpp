#include "library/cuda/band_solve/tree.hpp"

namespace plumbline::backend::cuda {
namespace band_solve {

namespace tuned = tuning::band_solve;

template <class W> Stage TreeFactors<W>::stage_for(Index span, Index nodes) const {
  const Index multiprocessors = context_.gpu().multiprocessors;
  const int groups = is_narrow() ? tuned::narrow_threads / (2 * tree_.k) : 1;
  Index length = 2;
  if (!is_narrow()) {
    const Index at_once = multiprocessors * divide_up(tuned::wide_threads_per_multiprocessor, Index{2} * tree_.k);
    length = divide_up(nodes, at_once);
  } else if (nodes <= groups * tuned::longest_last_chain) {
    length = divide_up(nodes, groups);
  } else if (span > 1) {
    length = tuned::middle_chain;
  } else {
    const Index at_once = multiprocessors * tuned::narrow_blocks_per_multiprocessor * groups;
    length = std::min(divide_up(nodes, at_once), tuned::longest_first_chain);
  }
  length = std::max<Index>(length, 2);
  const Index chains = divide_up(nodes, length);
  return {span, static_cast<int>(length), ceil_log2(std::min<Index>(chains, groups)), groups,
          divide_up(chains, groups)};
}

template <class W>
TreeFactors<W>::TreeFactors(Context& context, int k, Index blocks, bool are_given) : context_(context) {
  tree_.k = k;
  stages_.push_back(stage_for(1, blocks));
  // Whole chains, so that each has a merge, and with it writes its node.
  tree_.node_spacing = are_given ? 1 : stages_.front().length;
  const Index nodes = divide_up(blocks, tree_.node_spacing);
  tree_.blocks = nodes * tree_.node_spacing;
  while (stages_.back().thread_blocks > 1) {
    const Stage last = stages_.back();
    stages_.push_back(stage_for(last.span * last.length * last.groups, last.thread_blocks));
  }
  const Index records = tree_.blocks * tree_.record_size();
  const Index sources = divide_up(tree_.blocks * 2 * k * sizeof(*tree_.sources), sizeof(W));
  const Index node_entries = (is_narrow() ? 1 : 2) * nodes * tree_.record_size();
  numbers_ = Buffer<W>(context, 2 * records + node_entries + sources);
  tree_.factors = numbers_.data();
  tree_.spikes = tree_.factors + records;
  tree_.nodes = tree_.spikes + records;
  tree_.sources = reinterpret_cast<std::uint16_t*>(tree_.nodes + node_entries);
}

template <class W> void TreeFactors<W>::factor(ScaledBand<W> a) {
  first_unknown_ = a.lower;
  for (const Stage& stage : stages_) (is_narrow() ? factor_narrow<W> : factor_wide<W>)(context_, a, tree_, stage);
}

template <class W> In<W> TreeFactors<W>::solve(In<W> residuals) {
  if (slots_.columns < residuals.columns)
    slots_ = Temporary<W>(context_, (tree_.blocks + 1) * tree_.k, residuals.columns);
  const Out<W> slots = slots_.column_range(0, residuals.columns);
  const auto sweep = is_narrow() ? sweep_narrow<W> : sweep_wide<W>;
  const Index last = std::ssize(stages_) - 1;
  for (Index s = 0; s <= last; ++s) sweep(context_, tree_, stages_[s], {residuals, slots, true, s == last});
  for (Index s = last - 1; s >= 0; --s) sweep(context_, tree_, stages_[s], {residuals, slots, false, true});
  return slots.row_range(first_unknown_, residuals.rows);
}

template class TreeFactors<double>;
template class TreeFactors<std::complex<double>>;

}  // namespace band_solve

template <class W> std::unique_ptr<BandFactors<W>> factor_band(Context& context, ScaledBand<W> a, Elimination method) {
  namespace tuned = tuning::band_solve;
  const Index least = std::max<Index>(2, a.diagonals.columns - 1);
  const Index k =
      least <= tuned::largest_narrow<W> ? Index{1} << ceil_log2(least) : divide_up(least, tuned::panel) * tuned::panel;
  if (method != Elimination::pivoted || 2 * k > tuned::most_wide_threads<W>) return nullptr;
  auto factors = std::make_unique<band_solve::TreeFactors<W>>(context, k, divide_up(a.order(), k), false);
  factors->factor(a);
  return factors;
}

PLUMBLINE_PROVIDE_WIDE(cuda, factor_band);

}  // namespace plumbline::backend::cuda
