// The memory behind a Matrix or Vector, shared with its views.
#pragma once

#include "library/operations/faults.hpp"

#include <plumbline/detail/dense.hpp>

#include <atomic>
#include <mutex>

namespace plumbline::detail {

class Storage {
 public:
  /// A watched call, and where its fault would be.
  struct Writer {
    std::shared_ptr<FaultBox> box;
    backend::CallNumber call = 0;
  };

  Storage(backend::Backend& backend, std::size_t bytes)
      : backend_(backend),
        data_(backend.allocate(bytes, backend::Memory::lasting)),
        bytes_(bytes),
        generation_(backend.generation()) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() {
    if (!is_lost()) backend_.release(data_, on_other_streams_ ? backend::Memory::unordered : backend::Memory::lasting);
  }

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// A reset of the device has taken the memory.
  [[nodiscard]] bool is_lost() const { return backend_.generation() != generation_; }

  [[nodiscard]] bool written() const { return written_.load(std::memory_order_relaxed); }
  void mark_written() {
    written_.store(true, std::memory_order_relaxed);
    has_writer_.store(false, std::memory_order_relaxed);
  }

  /// The call that wrote every element. It is forgotten at the next write, or once it has been taken.
  void set_writer(Writer writer) {
    const std::scoped_lock lock(mutex_);
    writer_ = std::move(writer);
    has_writer_ = true;
  }
  Writer take_writer() {
    const std::scoped_lock lock(mutex_);
    return has_writer_.exchange(false) ? std::move(writer_) : Writer{};
  }

  /// From now on, the order of the back end's own stream does not show when the memory is free.
  void share_with_other_streams() { on_other_streams_ = true; }

 private:
  backend::Backend& backend_;
  void* data_;
  std::size_t bytes_;
  std::uint64_t generation_;
  std::mutex mutex_;
  Writer writer_;
  std::atomic<bool> has_writer_ = false;
  std::atomic<bool> written_ = false;
  std::atomic<bool> on_other_streams_ = false;
};

}  // namespace plumbline::detail
