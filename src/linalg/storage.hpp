// The memory behind a Matrix or Vector, shared with its views.
#pragma once

#include "backend/backend.hpp"

#include <plumbline/detail/dense.hpp>

#include <atomic>

namespace plumbline::detail {

class Storage {
 public:
  Storage(backend::Backend& backend, std::size_t bytes)
      : backend_(backend), data_(backend.allocate(bytes, backend::Memory::lasting)) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() { backend_.release(data_, on_other_streams_ ? backend::Memory::unordered : backend::Memory::lasting); }

  [[nodiscard]] void* data() const { return data_; }

  [[nodiscard]] bool written() const { return written_.load(std::memory_order_relaxed); }
  void mark_written() { written_.store(true, std::memory_order_relaxed); }

  /// From now on, the order of the back end's own stream does not show when the memory is free.
  void share_with_other_streams() { on_other_streams_ = true; }

 private:
  backend::Backend& backend_;
  void* data_;
  std::atomic<bool> written_ = false;
  std::atomic<bool> on_other_streams_ = false;
};

}  // namespace plumbline::detail
