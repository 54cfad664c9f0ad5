// Copies from the host that run beside a back end's queued work.
#pragma once

#include <cstddef>

namespace plumbline::backend {

/// The copies are in no order with that work: the caller sees to it that their targets are idle.
class Uploader {
 public:
  Uploader() = default;
  Uploader(const Uploader&) = delete;
  Uploader& operator=(const Uploader&) = delete;
  /// Waits for the copies.
  virtual ~Uploader() = default;

  /// Packs into `target` runs of `bytes` that start `pitch` bytes apart. From pinned memory, it returns at once.
  virtual void start(void* target, const void* host, std::size_t bytes, std::size_t runs, std::size_t pitch) = 0;
  virtual void wait() = 0;
};

}  // namespace plumbline::backend
