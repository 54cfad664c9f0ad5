// Reads a cusparseSpMV call for `plumbline run`. Applying its contract would take longer than a small product does.
#pragma once

#include "layer/vendor.hpp"
#include "redirect/engine.hpp"

namespace plumbline::layer {

struct SparseCall {
  redirect::SparseProduct product;
  Address stream;
};

/// Fills in `call`, or says why it is the vendor's.
std::optional<report::Verdict> read_sparse_call(const Frame& frame, SparseCall& call);

}  // namespace plumbline::layer
