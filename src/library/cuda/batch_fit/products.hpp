#pragma once

#include "library/backend/batch_fit.hpp"
#include "library/backend/batch_fit/sums.hpp"
#include "library/cuda/grid.hpp"

namespace plumbline::backend::cuda {

/// Queues Z^T Z for as many members from `first` on as `products` has columns. Its rows are the batch's slots. Returns
/// their fit::sum_error().
double form_fit_products(Context& context, const FitBatch& batch, Index first, Out<batch::Pair> products);

/// The same, faster, for a batch that is_narrow().
bool is_narrow(const FitBatch& batch);
double form_narrow_products(Context& context, const FitBatch& batch, Index first, Out<batch::Pair> products);

}  // namespace plumbline::backend::cuda
