// The parts of the engine.
#pragma once

#include "redirect/engine.hpp"

#include <plumbline/device.hpp>

namespace plumbline::redirect {

/// As in Engine, but they may throw Error too, which leaves the program's memory as it was.
Verdict run_dense(Operation operation, const contracts::Call& call, Device device);
Verdict run_sparse(const SparseProduct& product, Device device, bool capturing, bool always);

/// Calls visit(T{}) for the library's type of that element, if it has one.
template <class Visit> Verdict with_type(Element element, const Visit& visit) {
  switch (element) {
    case Element::f32:
      return visit(float{});
    case Element::f64:
      return visit(double{});
    case Element::c32:
      return visit(std::complex<float>{});
    case Element::c64:
      return visit(std::complex<double>{});
    default:
      return Verdict::other_form;
  }
}

template <class T> T* pointer_to(Address address) { return reinterpret_cast<T*>(address); }

}  // namespace plumbline::redirect
