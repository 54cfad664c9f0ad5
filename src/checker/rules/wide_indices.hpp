// type-mismatch for the indices of a sparse matrix or vector: 64-bit integers that the call reads as ints.
#pragma once

#include "checker/rules/sparse_view.hpp"

namespace plumbline::rules {

/// The view with 64-bit indices, beside offsets of either width, if the allocations have room and it is valid.
std::optional<SparseView> valid_with_wide_indices(const Inspection& inspection, const SparseView& view);
void explain_width(const Call& call, const SparseView& wide, Diagnosis& d);

/// For a valid view. Counted from 0, the upper halves of 64-bit indices are valid indices too.
void check_zeros_between_indices(Inspection& inspection, const SparseView& view);

}  // namespace plumbline::rules
