// The parts of the engine.
#pragma once

#include "library/backend/scalar.hpp"
#include "model/offer.hpp"

#include <plumbline/device.hpp>

namespace plumbline::engine {

namespace offer = model::offer;
using model::Address;
using model::Footprint;
using model::Verdict;

// As offer::Engine::run, but they may throw Error too, which leaves the program's memory as it was.
template <class T> Verdict run(const offer::BandProduct& product, Device device);
template <class T> Verdict run(const offer::Sum& sum, Device device);
template <class T> Verdict run(const offer::TriangularSolve& system, Device device);
template <class T> Verdict run(const offer::LeastSquares& fit, Device device);
template <class T> Verdict run(const offer::SparseProduct& product, Device device);

template <class T> T* pointer_to(Address address) { return reinterpret_cast<T*>(address); }

template <class T> T as(model::Number number) {
  if constexpr (backend::is_complex<T>) {
    return T(number);
  } else {
    return static_cast<T>(number.real());
  }
}

}  // namespace plumbline::engine
