// The CPU as a device: host memory, and work that is done when its call returns.
#include "cpu/kernels.hpp"

#include <plumbline/error.hpp>

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <utility>

namespace plumbline::backend {
namespace cpu {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

// All threads share the one CPU device, and none should catch another's fault.
thread_local std::optional<Index> zero_pivot;

class CpuBackend final : public Backend {
 public:
  CpuBackend() { install_kernels<CpuKernels>(); }

  [[nodiscard]] int gpu_index() const override { return -1; }
  [[nodiscard]] Stream stream() const override { return nullptr; }
  [[nodiscard]] std::string name() const override { return "cpu"; }

  void* allocate(std::size_t bytes, Memory) override {
    const bool large = bytes >= 4 * huge_page;
    void* memory = nullptr;
    if (posix_memalign(&memory, large ? huge_page : cache_line, bytes) != 0)
      throw Error(ErrorCode::out_of_memory,
                  fmt::format("out of memory: the cpu cannot allocate {} bytes ({:.1f} GiB); free other arrays or "
                              "split the problem",
                              bytes, static_cast<double>(bytes) / (1 << 30)));
    // Only a hint: it saves page faults, and TLB misses in strided walks.
    if (large) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }
  void release(void* memory, Memory) noexcept override { std::free(memory); }
  void release_cached_memory() override {}
  void check_reachable(const void*, std::ptrdiff_t, std::ptrdiff_t) override {}

  void upload(void* target, const void* host, std::size_t bytes) override { std::memcpy(target, host, bytes); }
  void download(void* host, const void* source, std::size_t bytes) override { std::memcpy(host, source, bytes); }
  void wait() override {}

  std::optional<Index> take_zero_pivot() override { return std::exchange(zero_pivot, std::nullopt); }

  std::unique_ptr<CsrPlan> analyse(const CsrIndices& indices) override { return analyse_csr(indices); }
  void transpose_structure(const CsrIndices& indices, void* row_offsets, void* column_indices,
                           Index* positions) override {
    transpose_csr(indices, row_offsets, column_indices, positions);
  }
};

}  // namespace

void report_zero_pivot(Index position) {
  if (!zero_pivot) zero_pivot = position;
}

}  // namespace cpu

Backend& cpu_backend() {
  // Never destroyed, since users' static objects may outlive it.
  static Backend* const backend = new cpu::CpuBackend;
  return *backend;
}

}  // namespace plumbline::backend
