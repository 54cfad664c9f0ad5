// A number as a user typed it, whose digits say how precise it is.
#pragma once

#include <complex>

namespace plumbline::model {

struct TypedNumber {
  std::complex<double> value;
  std::complex<double> tolerance;  ///< Of each part: half a unit in the last digit typed.
};

}  // namespace plumbline::model
