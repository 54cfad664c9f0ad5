#pragma once

#include <plumbline/types.hpp>

#include <stdexcept>
#include <string>

namespace plumbline {

/// The cause of an Error. The numbers are permanent.
enum class ErrorCode {
  invalid_argument = 1,   ///< A negative size, a null pointer, a stride that is too short, and the like.
  shape_mismatch = 2,     ///< The operands' shapes do not fit together.
  device_mismatch = 3,    ///< The operands, or a pointer and its device, are in different places.
  overlap = 4,            ///< An output shares elements with an input, or with itself.
  never_written = 5,      ///< An input comes from uninitialized() and nothing has written to it.
  invalid_structure = 6,  ///< Bad CSR arrays, or data outside the stated band or triangle.
  singular = 7,           ///< A zero on a triangle's diagonal, or a system of whose solution no digit is sure.
  non_finite = 8,         ///< A NaN or Inf in a system or a fit, or a solution that overflows.
  out_of_memory = 9,
  out_of_bounds = 10,   ///< A view reaches outside its matrix or its allocation.
  no_device = 11,       ///< The GPU asked for does not exist, or this build has no GPU back end.
  device_failure = 12,  ///< CUDA or LAPACK reported a failure, or cudaDeviceReset took an operand.
  not_positive_definite = 13,
  not_converged = 14,  ///< An iteration did not reach its tolerance.
  bad_file = 15,  ///< A file cannot be read or written, is malformed or ambiguous, or does not fit the element type.
};

/// What the library throws. The message names the argument, its value and the fix.
class PLUMBLINE_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace plumbline
