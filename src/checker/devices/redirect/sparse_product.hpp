// Reads a cusparseSpMV call for `plumbline run`. Applying its contract would take longer than a small product does.
#pragma once

#include "checker/layer/vendor.hpp"
#include "model/offer.hpp"

namespace plumbline::layer {

struct SparseCall {
  model::Element element;
  model::offer::SparseProduct product;
  bool device_scalars;
  Address stream;
};

/// Fills in `call`, or says why it is the vendor's.
std::optional<model::Verdict> read_sparse_call(const Frame& frame, SparseCall& call);

}  // namespace plumbline::layer
