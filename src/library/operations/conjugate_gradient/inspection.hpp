// Refuses a sparse matrix whose entries show that it is not Hermitian and positive definite.
#pragma once

#include "library/backend/definite_csr.hpp"
#include "library/operations/csr_pattern.hpp"

namespace plumbline::detail {

/// For a square pattern with rows. Writes the diagonal, as backend::inspect_definite does. Waits.
void require_definite_entries(const Checks& checks, backend::Backend& backend, const CsrPattern& pattern,
                              backend::AnyCsrValues values, void* diagonal);

}  // namespace plumbline::detail
