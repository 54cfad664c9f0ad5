// Brings blocks of the host's memory to a GPU while the GPU works on something else.
#pragma once

#include "library/operations/layout.hpp"

namespace plumbline::detail::lstsq {

class Inbox {
 public:
  explicit Inbox(Backend& device) : device_(&device) {}

  /// Starts to upload both, and gives the places where they will be after wait(). The device must have finished with
  /// the last two.
  template <class T> std::pair<In<T>, In<T>> request(In<T> a, In<T> b) {
    const Index count = a.rows * (a.columns + b.columns);
    T* memory = reinterpret_cast<T*>(reserve(count * sizeof(T)));
    return {start(a, memory), start(b, memory + a.rows * a.columns)};
  }

  void wait() const { uploader_->wait(); }
  /// Waits, whatever has gone wrong.
  void abandon() noexcept { uploader_.reset(); }

 private:
  /// A copy engine crawls through runs shorter than this.
  static constexpr Index shortest_run_bytes = 256;

  std::byte* reserve(Index bytes) {
    if (!uploader_) uploader_ = device_->make_uploader();
    if (bytes > memory_.size()) {
      memory_ = {};
      memory_ = backend::Buffer<std::byte>(*device_, bytes);
      device_->wait();  // Queued work may still be using memory that it has released.
    }
    return memory_.data();
  }

  template <class T> In<T> start(In<T> source, T* target) {
    if (source.empty()) return source;
    if (source.row_major() && !source.column_major()) return start(source.transposed(), target).transposed();
    In<T> result = In<T>::packed(target, source.rows, source.columns);
    const Index run = source.rows * sizeof(T);
    if (!source.column_major() || (run < shortest_run_bytes && source.leading_dimension() > source.rows)) {
      const Input<T> packed(backend::cpu_backend(), source, Layout::contiguous);
      uploader_->start(target, packed.data, run, source.columns, run);
      wait();
    } else {
      uploader_->start(target, source.data, run, source.columns, source.leading_dimension() * sizeof(T));
      result.conjugated = source.conjugated;
    }
    return result;
  }

  Backend* device_;
  backend::Buffer<std::byte> memory_;
  std::unique_ptr<backend::Uploader> uploader_;  // Destroyed first, so that no copy outlives its target.
};

}  // namespace plumbline::detail::lstsq
