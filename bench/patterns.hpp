#pragma once

#include "problem.hpp"

namespace plumbline::bench {

/// A square CSR structure on the host, from 0, with the columns of each row in order.
struct Structure {
  std::vector<std::int32_t> offsets;
  std::vector<std::int32_t> columns;
};

Structure make_structure(const SparseProduct& problem);

}  // namespace plumbline::bench
