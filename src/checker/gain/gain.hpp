// Which calls `plumbline run` can replace, and what that would gain.
#pragma once

#include "checker/contracts/routine.hpp"

namespace plumbline::redirect {

enum class Operation : std::uint8_t { none, band_product, add, solve, least_squares, sparse_product };

Operation operation_of(const contracts::Routine& routine);

/// Expected microseconds on an H100.
struct Times {
  double vendor;
  double ours;
  /// What gels takes on top if its refinement runs to the limit, as it does unless the residual is 0.
  double vendor_refinement = 0;

  [[nodiscard]] double gain() const { return vendor / ours; }
};

/// For the four dense operations. It looks at the routine's own parameters only, which need not be valid.
Times expected_times(Operation operation, const contracts::Arguments& arguments);

}  // namespace plumbline::redirect
