// Views of an mdspan, whichever library it comes from: std, cuda::std or Kokkos. Include that library's header too.
#pragma once

#include <plumbline/detail/foreign.hpp>
#include <plumbline/plumbline.hpp>

namespace plumbline {

/// An mdspan of rank 1 or 2 over a plain pointer, with any strided layout. An mdspan does not say where its elements
/// are, so `device` does.
template <class Span>
  requires(Span::is_always_strided() && (Span::rank() == 1 || Span::rank() == 2) &&
           std::same_as<typename Span::data_handle_type, typename Span::element_type*> &&
           std::same_as<typename Span::reference, typename Span::element_type&>)
auto view(Device device, const Span& span) {
  auto* first = detail::as_elements(span.data_handle());
  const auto extent = [&](std::size_t dimension) { return static_cast<Index>(span.extent(dimension)); };
  const auto stride = [&](std::size_t dimension) { return static_cast<Index>(span.stride(dimension)); };
  if constexpr (Span::rank() == 1) {
    return view(device, span.empty() ? first : first + span.mapping()(0), extent(0), stride(0));
  } else {
    return view(device, span.empty() ? first : first + span.mapping()(0, 0), extent(0), extent(1),
                Strides{stride(0), stride(1)});
  }
}

}  // namespace plumbline
