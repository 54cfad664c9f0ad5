// What `plumbline run` would gain by replacing a call.
#pragma once

#include "checker/contracts/routine.hpp"

namespace plumbline::gain {

/// Expected microseconds on an H100.
struct Times {
  double vendor;
  double ours;
  /// What gels takes on top if its refinement runs to the limit, as it does unless the residual is 0.
  double vendor_refinement = 0;

  [[nodiscard]] double gain() const { return vendor / ours; }
};

/// It looks at the routine's own parameters only, which need not be valid. Nothing for a routine that cannot be
/// replaced, and for a sparse product, whose gain depends on its rows.
std::optional<Times> expected_times(const contracts::Arguments& arguments);

}  // namespace plumbline::gain
