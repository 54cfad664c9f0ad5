// What the handles of the C API hold, and what calls on them share.
#pragma once

#include "c/call.hpp"

#include <any>
#include <memory>

struct plumbline_sparse {
  plumbline_device device;
  plumbline_type type;
  std::any matrix;                       ///< a BandMatrix or a CsrMatrix of that type
  std::shared_ptr<const void> elements;  ///< keeps alive what a view refers to
};

struct plumbline_factors {
  plumbline_device device;
  plumbline_type type;
  std::any factors;  ///< Factors of that type
};

namespace plumbline::c {

/// The call for an operation on a handle, which must not be null.
template <class Handle> Call call_on(const char* operation, const Handle* handle) {
  if (handle == nullptr) {
    detail::Checks(operation).fail(ErrorCode::invalid_argument, "A has not been made, or has been destroyed");
  }
  return {operation, handle->device};
}

inline void require_form(const Call& call, plumbline_form form) {
  call.require_among("form", form, PLUMBLINE_AS_IS, PLUMBLINE_ADJOINT,
                     "PLUMBLINE_AS_IS, PLUMBLINE_TRANSPOSED or PLUMBLINE_ADJOINT");
}

template <class Operator> Operator in_form(const Operator& a, plumbline_form form) {
  if (form == PLUMBLINE_AS_IS) return a;
  return form == PLUMBLINE_ADJOINT ? adjoint(a) : transposed(a);
}

}  // namespace plumbline::c
