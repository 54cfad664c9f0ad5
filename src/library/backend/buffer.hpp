// Owners of a back end's memory.
#pragma once

#include "library/backend/backend.hpp"

#include <memory>
#include <span>
#include <vector>

namespace plumbline::backend {

/// `count` elements that nothing has written yet.
template <class T> class Buffer {
 public:
  Buffer() = default;
  Buffer(Backend& backend, Index count, Memory kind = Memory::scratch)
      : data_(count > 0 ? static_cast<T*>(backend.allocate(count * sizeof(T), kind)) : nullptr,
              {&backend, kind, count > 0 ? backend.generation() : 0}),
        count_(count) {}
  /// A copy of values on the host.
  Buffer(Backend& backend, std::span<const T> values, Memory kind = Memory::scratch)
      : Buffer(backend, std::ssize(values), kind) {
    if (count_ > 0) backend.upload(data(), values.data(), values.size_bytes());
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] Index size() const { return count_; }
  /// A reset of the device has taken the memory.
  [[nodiscard]] bool is_lost() const { return data_ && data_.get_deleter().is_lost(); }

  /// Waits.
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(count_);
    if (count_ > 0) data_.get_deleter().backend->download(values.data(), data(), count_ * sizeof(T));
    return values;
  }

 private:
  struct Release {
    Backend* backend;
    Memory kind;
    std::uint64_t generation;

    [[nodiscard]] bool is_lost() const { return backend->generation() != generation; }
    void operator()(T* memory) const {
      if (!is_lost()) backend->release(memory, kind);
    }
  };

  std::unique_ptr<T, Release> data_;
  Index count_ = 0;
};

/// A column-major matrix without padding in a Buffer of its own.
template <class T> class Temporary : public Out<T> {
 public:
  Temporary() = default;
  Temporary(Backend& backend, Index height, Index width, Memory kind = Memory::scratch)
      : Out<T>(Out<T>::packed(nullptr, height, width)), buffer_(backend, height * width, kind) {
    this->data = buffer_.data();
  }

  /// Waits.
  [[nodiscard]] std::vector<T> to_host() const { return buffer_.to_host(); }

 private:
  Buffer<T> buffer_;
};

}  // namespace plumbline::backend
