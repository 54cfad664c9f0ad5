// Measures one problem: ours through the public API, the vendor's way, the floor, and how far the results differ.
#pragma once

#include "platform.hpp"

namespace plumbline::bench {

struct Settings {
  int repeats = 21;      ///< A round gives the median of this many runs,
  double seconds = 0.3;  ///< or of as many as start within this time.
  int rounds = 1;        ///< Rounds alternate between the contenders, and the best one counts.
  double steady = 0;     ///< Runs that take longer than this need only one round.
  double settling = 0;   ///< Seconds of untimed runs before the first round.
  bool time_vendor = true;
  bool extras = true;
};

/// What the device can do at best.
struct Ceilings {
  double bytes_per_second;  ///< Read plus written, in a large copy.
  double flops;             ///< In a large dgemm.
};

/// Times are in seconds.
struct Measurement {
  double ours = 0;
  double vendor = 0;  ///< 0 if it was not timed.
  double floor = 0;
  double error = 0;
  double error_limit = 0;
  std::string route{};
  std::string vendor_way{};  ///< The fastest, if it is not a plain call.
  std::map<std::string, double> other_times{};
};

Ceilings measure_ceilings(const Platform& platform, const Settings& settings);
Measurement measure(const Platform& platform, const Settings& settings, const Ceilings& ceilings,
                    const Problem& problem);

}  // namespace plumbline::bench
