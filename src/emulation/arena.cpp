#include "emulation/arena.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace plumbline::emulation {
namespace {

using model::Address;
using model::ByteRange;

constexpr std::size_t page = 4096;
constexpr std::size_t region_bytes = std::size_t{1} << 32;

std::size_t whole_pages(std::size_t bytes) { return (bytes + page - 1) / page * page; }

}  // namespace

ByteRange Arena::allocate(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (bytes > capacity() - in_use_) return {};
  // The gap holds an offset that was multiplied by the element size once too often.
  const std::size_t span = whole_pages(17 * bytes + page);
  if (regions_.empty() || regions_.back().end - next_ < span) {
    const std::size_t size = std::max(region_bytes, span + page);
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return {};
    madvise(start, size, MADV_NOHUGEPAGE);
    regions_.push_back({reinterpret_cast<Address>(start), reinterpret_cast<Address>(start) + size});
    next_ = regions_.back().begin + page;
  }
  in_use_ += bytes;
  next_ += span;
  return {next_ - span, next_ - span + bytes};
}

void Arena::release(ByteRange bytes) {
  const std::scoped_lock lock(mutex_);
  in_use_ -= bytes.size();
  madvise(reinterpret_cast<void*>(bytes.begin), whole_pages(bytes.size()), MADV_DONTNEED);
}

void Arena::reclaim(ByteRange bytes) {
  const std::scoped_lock lock(mutex_);
  in_use_ += bytes.size();
}

bool Arena::owns(Address address) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(regions_, [&](ByteRange region) { return region.contains({address, address + 1}); });
}

std::size_t Arena::capacity() {
  static const std::size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return bytes;
}

std::size_t Arena::available() {
  const std::scoped_lock lock(mutex_);
  return capacity() - in_use_;
}

}  // namespace plumbline::emulation
