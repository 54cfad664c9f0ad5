// Looks for poison, NaNs and infinities at the speed of memory. Contiguous operands are read 16 bytes a thread and
// tested with a few integer instructions; only a suspect is looked at closely. Results go straight to host memory, so a
// clean scan, which is nearly every one, costs the host nothing after its launch.
#include "checker/devices/gpu/scan_job.hpp"

using namespace plumbline::devices::gpu;
using namespace plumbline::state;

namespace {

using Index = std::int64_t;

/// Shares the divisions that find a tile among several loads.
constexpr int rows_per_lane = 8;

__device__ void examine(ScanResult& found, Index address, const Sieve& sieve) {
  const std::uint32_t verdict = classify(address, sieve);
  if (verdict == value_is_clean) return;
  (verdict == value_is_non_finite ? found.non_finite : found.poison) = address << verdict_bits | verdict;
}

__device__ void examine_bytes(ScanResult& found, Index begin, Index end, const Sieve& sieve) {
  for (Index address = begin; address < end; address += sieve.bytes) examine(found, address, sieve);
}

__device__ void scan_contiguous(ScanResult& found, const ScanJob& job, Index thread, Index threads) {
  const Index end = job.address + job.contiguous_bytes;
  const Index first = min(end, (job.address + 15) & ~Index{15});
  const Index count = (end - first) / 16;
  if (thread == 0) examine_bytes(found, job.address, first, job.sieve);
  if (thread == 1) examine_bytes(found, first + 16 * count, end, job.sieve);
  const auto* pairs = reinterpret_cast<const ulonglong2*>(first);
  bool suspect = false;
#pragma unroll 4
  for (Index i = thread; i < count; i += threads) {
    const ulonglong2 bits = pairs[i];
    suspect |= job.sieve.suspects(bits.x) | job.sieve.suspects(bits.y);
  }
  for (Index i = thread; suspect && i < count && found.poison == 0; i += threads)
    examine_bytes(found, first + 16 * i, first + 16 * i + 16, job.sieve);
}

/// A group of lanes takes a tile of one column, so that its reads coalesce and one division serves several cells.
__device__ void scan_columns(ScanResult& found, const ScanJob& job, Index thread, Index threads) {
  const Index height = min(job.rows, job.lower + job.upper + 1);
  constexpr int warp = 32;
  constexpr int short_column_lanes = 4;  // A whole warp would leave most of its lanes idle.
  const int lanes = height >= warp ? warp : short_column_lanes;
  const Index tiles_per_column = (height + lanes * rows_per_lane - 1) / (lanes * rows_per_lane);
  for (Index tile = thread / lanes; tile < tiles_per_column * job.columns * job.batches; tile += threads / lanes) {
    const Index column = tile / tiles_per_column % job.columns;
    const Index batch = tile / tiles_per_column / job.columns;
    const Index top = job.address + (job.members != nullptr ? job.members[batch] : batch * job.batch_stride) +
                      column * job.column_stride + job.stride_growth * (column * (column - 1) / 2);
    Index row = max(Index{0}, column - job.upper) + tile % tiles_per_column * lanes * rows_per_lane + thread % lanes;
    const Index end = min(min(job.rows, column + job.lower + 1), row + lanes * rows_per_lane);
    for (; row < end; row += lanes) {
      examine(found, top + row * job.row_stride, job.sieve);
      if (job.complex && (row != column || !job.real_diagonal))
        examine(found, top + row * job.row_stride + job.sieve.bytes, job.sieve);
    }
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(scan_threads) plumbline_scan(const __grid_constant__ ScanLaunch launch) {
  const ScanJob& job = launch.jobs[blockIdx.y];
  const Index thread = Index{blockIdx.x} * scan_threads + threadIdx.x;
  const Index threads = Index{gridDim.x} * scan_threads;
  ScanResult found{};
  job.contiguous_bytes != 0 ? scan_contiguous(found, job, thread, threads) : scan_columns(found, job, thread, threads);
  if (!__syncthreads_or(found.non_finite != 0 || found.poison != 0)) return;

  // One thread of a block writes, because a write to the host is slow and an operand may be NaN throughout.
  __shared__ ScanResult block;
  if (threadIdx.x == 0) block = {};
  __syncthreads();
  if (found.non_finite != 0) block.non_finite = found.non_finite;
  if (found.poison != 0) block.poison = found.poison;
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (block.non_finite != 0) job.result->non_finite = block.non_finite;
  if (block.poison != 0) job.result->poison = block.poison;
  __threadfence_system();
  *launch.alarm = 1;
}

/// One block, so that it knows when all is copied. A memcpy would not do: between host memories it waits for the
/// stream.
extern "C" __global__ void __launch_bounds__(keep_threads) plumbline_keep(const __grid_constant__ KeepLaunch launch) {
  static_assert(sizeof(uint4) == keep_alignment);
  for (const KeepLaunch::Piece& piece : launch.pieces)
    for (std::uint64_t i = threadIdx.x; i < piece.bytes / keep_alignment; i += keep_threads)
      reinterpret_cast<uint4*>(piece.to)[i] = reinterpret_cast<const uint4*>(piece.from)[i];
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) *reinterpret_cast<std::uint32_t*>(launch.arrived) = 1;
}
