// How precisely the library was asked to compute.
#pragma once

#include "checker/explain/reader.hpp"

namespace plumbline::explain {

/// What a call's handle and descriptors say beyond its arguments.
struct Settings {
  Index math_mode = 0;      ///< A cublasMath_t.
  Index compute_type = -1;  ///< cuBLASLt's cublasComputeType_t.
  double tolerance = 0;     ///< Where the program has told an iteration to stop.
};

/// Each epsilon is the spacing of numbers near 1: twice what rounding can lose, and all that truncation can.
struct Arithmetic {
  Arithmetic(const Call& call, const Settings& settings);

  /// Of a sum of that many products, relative to the sum of their magnitudes.
  [[nodiscard]] double of_sum(double terms) const { return (complex ? 4 : 2) * ((terms + 8) * sum + input); }

  double input = 0;    ///< If inputs are narrowed before they are multiplied, as to TF32.
  double sum = 0;      ///< Of the accumulator.
  double output = 0;   ///< If the result is stored in a narrower type.
  double floor = 0;    ///< An input counts as at least this large, which covers its underflow.
  double tiny = 0;     ///< What one underflow can lose.
  double largest = 0;  ///< Something may overflow above this.
  double tolerance = 0;
  bool complex = false;
  bool known = true;  ///< False for emulated doubles, whose precision the program chooses.
  std::string name;   ///< "float with inputs rounded to TF32"
};

}  // namespace plumbline::explain
