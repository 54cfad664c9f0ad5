#pragma once

#include "measure.hpp"

namespace plumbline::bench {

struct Contender {
  Run run;
  Run prepare = [] {};  ///< Restores what a run overwrites. It is not timed.

  void once() const {
    prepare();
    run();
  }
};

/// The seconds that each takes. The caller has warmed them up.
std::vector<double> race(const Platform& platform, const Settings& settings, const std::vector<Contender>& contenders);

}  // namespace plumbline::bench
