#include "library/operations/csr_reordering.hpp"

#include "library/backend/csr.hpp"
#include "library/backend/elementwise.hpp"

#include <plumbline/error.hpp>

namespace plumbline::detail {
namespace {

/// Neighbouring values whose turns lie more entries apart than this cost a fetch each. Fewer values than this all stay
/// in the cache.
constexpr Index far_entries = Index{1} << 18;
/// A copy pays if one value in this many is of that kind.
constexpr Index far_fraction = 4;

}  // namespace

Reorderings::Copy* Reorderings::claim(backend::Backend& backend, const backend::Buffer<Index>& positions,
                                      const void* values, std::size_t element_bytes) {
  const auto copy = std::ranges::find_if(copies_, [&](const Copy& slot) {
    return slot.values == nullptr || (slot.values == values && slot.element_bytes == element_bytes);
  });
  if (copy == copies_.end()) return nullptr;
  if (copy->values) return &*copy;
  if (is_futile_ || backend.is_capturing()) return nullptr;
  const Index count = positions.size();
  try {
    if (places_.size() == 0) {
      backend::Buffer<Index> places(backend, count, backend::Memory::lasting);
      is_futile_ = backend::invert_positions(backend, positions.data(), count, far_entries, places.data()) <
                   count / far_fraction;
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
const T* Reorderings::find(backend::Backend& backend, const backend::Buffer<Index>& positions, const T* values) {
  const Index count = positions.size();
  if (count <= far_entries) return nullptr;
  const std::scoped_lock lock(mutex_);
  Copy* const copy = claim(backend, positions, values, sizeof(T));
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
  template const T* Reorderings::find(backend::Backend&, const backend::Buffer<Index>&, const T*);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::detail
