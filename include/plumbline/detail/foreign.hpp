// Other libraries' element types. Not part of the API.
#pragma once

#include <plumbline/types.hpp>

namespace plumbline::detail {

/// The same pointer, to std::complex if it points to a class that is laid out alike, such as thrust::complex.
template <class Element> auto* as_elements(Element* pointer) {
  if constexpr (requires(Element z) { z.real() + z.imag(); }) {
    using Complex = std::complex<typename Element::value_type>;
    static_assert(sizeof(Element) == sizeof(Complex));
    return reinterpret_cast<std::conditional_t<std::is_const_v<Element>, const Complex, Complex>*>(pointer);
  } else {
    return pointer;
  }
}

}  // namespace plumbline::detail
