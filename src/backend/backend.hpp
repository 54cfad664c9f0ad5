// A back end: the memory and the queue of one Device, and its kernels. Every function may be called from any thread.
#pragma once

#include "backend/kernels.hpp"
#include "backend/uploader.hpp"

#include <plumbline/device.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

namespace plumbline::backend {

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

  /// Validates and analyses a structure, which must outlive the plan. Null if it is invalid. Waits. rows may be 0.
  virtual std::unique_ptr<CsrPlan> analyse(const CsrIndices& indices) = 0;

  /// Writes the structure of the transpose of a valid structure, with the same width and base 0, and for each new entry
  /// the position of the old one. Entries of one column keep their order. There may be no entries.
  virtual void transpose_structure(const CsrIndices& indices, void* row_offsets, void* column_indices,
                                   Index* positions) = 0;

  template <Scalar T> [[nodiscard]] Kernels<T>& kernels() const {
    return *std::get<std::unique_ptr<Kernels<T>>>(kernels_);
  }

 protected:
  /// Makes an Implementation<T>(arguments...) for every element type.
  template <template <class> class Implementation, class... Arguments> void install_kernels(Arguments&... arguments) {
    std::apply(
        [&]<class... T>(std::unique_ptr<Kernels<T>>&... slots) {
          ((slots = std::make_unique<Implementation<T>>(arguments...)), ...);
        },
        kernels_);
  }

 private:
  template <class... T> using Table = std::tuple<std::unique_ptr<Kernels<T>>...>;

  Table<float, double, std::complex<float>, std::complex<double>> kernels_;
};

/// The back ends, which live as long as the process. src/cpu and src/cuda define them.
Backend& cpu_backend();
/// Without a stream, the library's own. 0 <= index < gpu_count().
Backend& gpu_backend(int index, std::optional<Stream> stream);
int gpu_count();

}  // namespace plumbline::backend
