// A back end: the memory and the queue of one Device. Every function may be called from any thread.
#pragma once

#include "library/backend/operands.hpp"
#include "library/backend/uploader.hpp"

#include <plumbline/device.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace plumbline::backend {

namespace cuda {
class Context;
}

enum class Memory {
  lasting,    ///< Owned by a user's object.
  scratch,    ///< Released before the operation returns. Work that is already queued may go on using it.
  shared,     ///< Scratch that the host can read and write too, between waits. Slow for a GPU: for small data.
  unordered,  ///< Only for release(): lasting memory that other streams may still be using.
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// -1 for the CPU.
  [[nodiscard]] virtual int gpu_index() const = 0;
  [[nodiscard]] virtual Stream stream() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;

  /// bytes > 0. The result is aligned to 64 bytes. Throws Error(out_of_memory), naming the size.
  virtual void* allocate(std::size_t bytes, Memory kind) = 0;
  virtual void release(void* memory, Memory kind) noexcept = 0;
  virtual void release_cached_memory() = 0;
  /// It changes when the device is reset. Memory from before that is gone, and must be neither used nor released.
  [[nodiscard]] virtual std::uint64_t generation() const noexcept { return 0; }

  /// Throws if this device is known not to reach all of the bytes from first + lowest up to first + end.
  virtual void check_reachable(const void* first, std::ptrdiff_t lowest, std::ptrdiff_t end) = 0;

  /// True of a pointer into a GPU's memory or managed memory, when a GPU is asked.
  [[nodiscard]] virtual bool holds(const void* /*pointer*/) const { return false; }

  /// Both are ordered with queued work, and are done with the host's memory when they return.
  virtual void upload(void* target, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, const void* source, std::size_t bytes) = 0;
  virtual void wait() = 0;
  /// Null for the CPU, which reads the host's memory where it is.
  virtual std::unique_ptr<Uploader> make_uploader() { return nullptr; }

  /// True while work is recorded in a graph instead of being run.
  [[nodiscard]] virtual bool is_capturing() const { return false; }

  /// What a GPU's kernels are launched on. Null for the CPU.
  virtual cuda::Context* context() { return nullptr; }
};

/// The back ends, which live as long as the process.
Backend& cpu_backend();
/// Without a stream, the library's own. 0 <= index < gpu_count().
Backend& gpu_backend(int index, std::optional<Stream> stream);
int gpu_count();

}  // namespace plumbline::backend
