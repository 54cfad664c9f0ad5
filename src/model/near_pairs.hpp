// Among many footprints, the pairs that may overlap.
#pragma once

#include <functional>
#include <span>

#include "model/footprint.hpp"

namespace plumbline::model {

struct Claim {
  Footprint cells;
  bool writes;
};

/// Calls visit(i, j), until it returns false, for at least every pair of claims that share a byte and of which i
/// writes. It takes time n log n for claims that lie apart, share only inputs, or interleave as the blocks or rows of
/// one matrix.
void for_each_near_pair(std::span<const Claim> claims, const std::function<bool(std::size_t, std::size_t)>& visit);

}  // namespace plumbline::model
