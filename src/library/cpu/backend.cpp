// The CPU as a device: host memory, and work that is done when its call returns.
#include "library/backend/backend.hpp"
#include "library/cpu/gpu_pointers.hpp"
#include "library/cpu/memory.hpp"

#include <cstdlib>
#include <cstring>

namespace plumbline::backend {
namespace cpu {
namespace {

bool is_scratch(Memory kind) { return kind == Memory::scratch || kind == Memory::shared; }

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] int gpu_index() const override { return -1; }
  [[nodiscard]] Stream stream() const override { return nullptr; }
  [[nodiscard]] std::string name() const override { return "cpu"; }

  void* allocate(std::size_t bytes, Memory kind) override {
    return is_scratch(kind) ? scratch_.take(bytes) : allocate_aligned(bytes);
  }
  void release(void* memory, Memory kind) noexcept override {
    is_scratch(kind) ? scratch_.give_back(memory) : std::free(memory);
  }
  void release_cached_memory() override { scratch_.clear(); }
  void check_reachable(const void* first, std::ptrdiff_t, std::ptrdiff_t) override { refuse_gpu_pointer(first); }

  void upload(void* target, const void* host, std::size_t bytes) override { std::memcpy(target, host, bytes); }
  void download(void* host, const void* source, std::size_t bytes) override { std::memcpy(host, source, bytes); }
  void wait() override {}

 private:
  ScratchPool scratch_;
};

}  // namespace
}  // namespace cpu

Backend& cpu_backend() {
  // Never destroyed, since users' static objects may outlive it.
  static Backend* const backend = new cpu::CpuBackend;
  return *backend;
}

}  // namespace plumbline::backend
