// Views of Thrust's device, host and universal vectors, without a copy. The vector must outlive its view and keep its
// size. Device::gpu() is ordered with the default stream, on which Thrust works.
#pragma once

#include <plumbline/detail/foreign.hpp>
#include <plumbline/plumbline.hpp>

#include <thrust/memory.h>

#include <string>

namespace plumbline {

namespace detail {
template <class Container>
concept ThrustVector = requires(Container& container) {
  typename Container::allocator_type;
  thrust::raw_pointer_cast(container.data());
};
}  // namespace detail

template <detail::ThrustVector Container> auto view(Device device, Container& vector) {
  return view(device, detail::as_elements(thrust::raw_pointer_cast(vector.data())), static_cast<Index>(vector.size()));
}

/// The vector must have exactly rows * columns elements.
template <detail::ThrustVector Container>
auto view(Device device, Container& vector, Index rows, Index columns, Order order) {
  const auto flat = view(device, vector);
  if (Index size = 0; __builtin_mul_overflow(rows, columns, &size) || size != flat.size()) {
    throw Error(ErrorCode::shape_mismatch, "view: the vector has " + std::to_string(flat.size()) + " elements, but a " +
                                               std::to_string(rows) + " x " + std::to_string(columns) +
                                               " matrix was asked for");
  }
  return view(device, flat.data(), rows, columns, order);
}

}  // namespace plumbline
