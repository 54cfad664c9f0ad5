#include "library/operations/csr_reordering.hpp"

#include "library/backend/elementwise.hpp"

#include <plumbline/error.hpp>

namespace plumbline::detail {
namespace {

/// Up to this many values, a second kernel costs more than any order of fetching them.
constexpr Index few_entries = Index{1} << 20;
/// Two values are neighbours if they lie this close in memory, and their turns come within a few tiles of each other.
constexpr Index near_values = 32;
constexpr Index near_turns = Index{1} << 12;
/// The sample of the values: short stretches, all over the array.
constexpr Index stretches = 32;
constexpr Index stretch = 256;

/// Whether a quarter of the values have no neighbour, and so cost a fetch each from far away. Those of a stencil all
/// have one.
bool are_lonely(backend::Backend& backend, const backend::Buffer<Index>& places) {
  Index lonely = 0;
  std::array<Index, stretch + near_values> sample{};
  for (Index k = 0; k < stretches; ++k) {
    backend.download(sample.data(), places.data() + places.size() / stretches * k, sizeof(sample));
    for (const auto* own = sample.data(); own < sample.data() + stretch; ++own) {
      const auto is_near = [&](Index place) { return std::abs(place - *own) <= near_turns; };
      lonely += std::none_of(own + 1, own + 1 + near_values, is_near) ? 1 : 0;
    }
  }
  return lonely > stretches * stretch / 4;
}

}  // namespace

Reorderings::Copy* Reorderings::claim(backend::Backend& backend, backend::AnyIndices positions, Index count,
                                      const void* values, std::size_t element_bytes) {
  auto* const copy = std::ranges::find_if(copies_, [&](const Copy& slot) {
    return slot.values == nullptr || (slot.values == values && slot.element_bytes == element_bytes);
  });
  if (copy == copies_.end()) return nullptr;
  if (copy->values) return &*copy;
  if (is_futile_ || backend.is_capturing()) return nullptr;
  try {
    if (places_.size() == 0) {
      backend::Buffer<Index> places(backend, count, backend::Memory::lasting);
      backend::invert_positions(backend, positions, count, places.data());
      is_futile_ = !are_lonely(backend, places);
      if (is_futile_) return nullptr;
      places_ = std::move(places);
    }
    copy->memory = {backend, 2 * count * static_cast<Index>(element_bytes), backend::Memory::lasting};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    is_futile_ = true;
    return nullptr;
  }
  return &*copy;
}

template <class T>
const T* Reorderings::find(backend::Backend& backend, backend::AnyIndices positions, Index count, const T* values) {
  if (count <= few_entries) return nullptr;
  const std::scoped_lock lock(mutex_);
  Copy* const copy = claim(backend, positions, count, values, sizeof(T));
  if (copy == nullptr) return nullptr;
  T* const snapshot = reinterpret_cast<T*>(copy->memory.data());
  if (copy->values == nullptr) {
    const auto both = backend::Out<T>::packed(snapshot, 2 * count, 1);
    backend::assign<T>(backend, both, both, 0);
    backend.wait();  // The next product may be on another thread's stream.
    copy->values = values;
    copy->element_bytes = sizeof(T);
  }
  backend::reorder_changes<T>(backend, values, count, places_.data(), snapshot, snapshot + count);
  return snapshot + count;
}

#define PLUMBLINE_INSTANTIATE(T) \
  template const T* Reorderings::find(backend::Backend&, backend::AnyIndices, Index, const T*);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
