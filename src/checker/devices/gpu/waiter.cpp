#include "checker/devices/gpu/waiter.hpp"

#include <sched.h>

#include <atomic>

#include "checker/devices/gpu/scan_job.hpp"
#include "checker/state/channel.hpp"

namespace plumbline::devices::gpu {
namespace {

using model::ByteRange;
using state::Hold;

constexpr std::uint64_t millisecond = 1'000'000;

/// With no hold in sight. The wait must still end, in case there is one that the tracker has not heard of.
constexpr std::uint64_t longest_wait = 10'000 * millisecond;
/// A host function that only reports or hands over ends well within this, on a busy machine too.
constexpr std::uint64_t longest_wait_at_gate = 20 * millisecond;
/// Enough for a small kernel, when the allowance is spent.
constexpr std::uint64_t shortest_wait = millisecond / 2;
/// The time that waits may lose by running out. One takes at most half of what is left.
constexpr std::uint64_t full_allowance = 1'000 * millisecond;
/// The allowance grows back by one part in this many of the time that passes.
constexpr std::uint64_t regrowth = 8;
/// A kernel gets this many times longer in a program that shows no means of releasing one.
constexpr std::uint64_t trust = 4;

/// A stream's queue takes about 1000 launches before it blocks the host. The layer's take at most twice this many.
constexpr int launches_between_markers = 128;
/// The scans before and after a call.
constexpr int launches_per_call = 2;

/// Pinning takes about half a millisecond for each MiB, once for a context.
constexpr std::size_t shelf_bytes = std::size_t{8} << 20;

bool launch_keep(CUfunction kernel, KeepLaunch launch, CUstream stream) {
  void* argument = &launch;
  return DRIVER(cuLaunchKernel)(kernel, 1, 1, 1, keep_threads, 1, 1, 0, stream, &argument, nullptr) == CUDA_SUCCESS;
}

class Copies : public state::Keepsake {
 public:
  Copies(std::uint32_t& arrived, std::shared_ptr<void> lease) : arrived_(arrived), lease_(std::move(lease)) {}

  [[nodiscard]] bool is_ready() const override { return std::atomic_ref(arrived_).load() != 0; }
  [[nodiscard]] std::optional<Address> find(ByteRange bytes) const override {
    for (const auto& [original, copy] : pieces)
      if (original.contains(bytes)) return copy + (bytes.begin - original.begin);
    return std::nullopt;
  }

  std::vector<std::pair<ByteRange, Address>> pieces;

 private:
  std::uint32_t& arrived_;
  std::shared_ptr<void> lease_;
};

}  // namespace

/// Pinned host memory.
struct alignas(4096) Waiter::Shelf {
  char copies[shelf_bytes];
  std::uint32_t trial;
};

Waiter::Waiter(state::Tracker& tracker, CUstream own_stream)
    : tracker_(tracker), own_stream_(own_stream), shelf_(new Shelf) {
  const OwnWork own;
  CUdeviceptr mapped = 0;
  if (DRIVER(cuMemHostRegister)(shelf_, sizeof(Shelf), CU_MEMHOSTREGISTER_DEVICEMAP) == CUDA_SUCCESS &&
      DRIVER(cuMemHostGetDevicePointer)(&mapped, shelf_, 0) == CUDA_SUCCESS)
    shelf_on_device_ = mapped;
  if (shelf_on_device_ == 0 || hold_anywhere() != Hold::none) return;
  // The driver may set up a kind of work at its first use, and wait for the whole device to do so.
  DRIVER(cuMemsetD32Async)(shelf_on_device_ + offsetof(Shelf, trial), 0, 1, own_stream_);
  mark({.handle = reinterpret_cast<Address>(own_stream_), .key = reinterpret_cast<Address>(own_stream_)});
  DRIVER(cuStreamSynchronize)(own_stream_);
}

Hold Waiter::hold_anywhere() const {
  const std::scoped_lock lock(tracker_.mutex);
  return tracker_.device.is_tracked() ? tracker_.order.hold_anywhere() : Hold::kernel;
}

Hold Waiter::hold_ahead(const state::Stream& stream) const {
  const std::scoped_lock lock(tracker_.mutex);
  return tracker_.device.is_tracked() ? tracker_.order.hold_ahead(stream) : Hold::kernel;
}

CUresult Waiter::poll(Hold hold, const std::function<CUresult()>& query) {
  std::unique_lock lock(tracker_.mutex);
  const std::uint64_t start = state::now();
  const std::uint64_t allowance = std::min(full_allowance, (start - allowance_empty_at_) / regrowth);
  const std::uint64_t share = hold == Hold::gate ? std::min(allowance / 2, longest_wait_at_gate) : allowance / 2;
  std::uint64_t patience = std::max(shortest_wait, share);
  if (hold == Hold::kernel && tracker_.device.is_tracked() && !tracker_.can_signal()) patience *= trust;
  if (hold == Hold::none) patience = std::max(patience, longest_wait * allowance / full_allowance);
  lock.unlock();

  CUresult status = CUDA_SUCCESS;
  while ((status = query()) == CUDA_ERROR_NOT_READY && state::now() - start < patience) sched_yield();
  lock.lock();
  if (status == CUDA_ERROR_NOT_READY) allowance_empty_at_ = start - (allowance - share) * regrowth;
  return status;
}

bool Waiter::is_stuck(const state::Stream& stream) {
  const std::scoped_lock lock(tracker_.mutex);
  Lane& lane = lanes_[stream.key];
  lane.stuck = lane.stuck && DRIVER(cuEventQuery)(lane.marker) == CUDA_ERROR_NOT_READY;
  return lane.stuck;
}

CUevent Waiter::mark(const state::Stream& stream) {
  const std::scoped_lock lock(tracker_.mutex);
  Lane& lane = lanes_[stream.key];
  if (lane.marker == nullptr) DRIVER(cuEventCreate)(&lane.marker, CU_EVENT_DISABLE_TIMING);
  return DRIVER(cuEventRecord)(lane.marker, handle_of(stream)) == CUDA_SUCCESS ? lane.marker : nullptr;
}

bool Waiter::wait(const state::Stream& stream, bool program_waits) {
  const OwnWork own;
  std::unique_lock lock(tracker_.mutex);
  if (!program_waits && is_stuck(stream)) return false;
  // A hold in another stream can keep this one back through the hardware, but seldom does.
  const Hold hold = std::max(hold_ahead(stream), std::min(hold_anywhere(), Hold::kernel));
  const state::Moment moment = tracker_.order.enqueue(stream);
  // An idle stream's query succeeds although its next work would wait for the legacy default stream.
  CUevent marker = mark(stream);
  if (marker == nullptr) return false;
  lock.unlock();

  const CUresult status = poll(program_waits ? Hold::none : hold, [&] { return DRIVER(cuEventQuery)(marker); });
  lock.lock();
  if (status == CUDA_ERROR_NOT_READY) {
    lanes_[stream.key].stuck = true;
    state::send_limitation(
        "a stream was held up, perhaps for the program's sake, so some calls were inspected later and only in part");
  }
  if (status != CUDA_SUCCESS) return false;
  tracker_.order.saw_end(moment);
  lanes_[stream.key].launches = 0;
  return true;
}

bool Waiter::has_room(const state::Stream& stream) {
  std::unique_lock lock(tracker_.mutex);
  const Hold hold = hold_ahead(stream);
  if (hold == Hold::none) return true;
  Lane& lane = lanes_[stream.key];
  if (lane.launches >= launches_between_markers) {
    const OwnWork own;
    if (is_stuck(stream)) return false;
    CUevent marker = lane.marker;
    lock.unlock();
    const bool stuck =
        marker != nullptr && poll(hold, [&] { return DRIVER(cuEventQuery)(marker); }) == CUDA_ERROR_NOT_READY;
    lock.lock();
    lane.stuck = stuck;
    if (stuck) {
      state::send_limitation("a stream was held up with many calls in it, so the contents of some were not inspected");
      return false;
    }
    mark(stream);
    lane.launches = 0;
  }
  lane.launches += launches_per_call;
  return true;
}

std::shared_ptr<const state::Keepsake> Waiter::keep(const std::vector<ByteRange>& ranges, const state::Stream& stream,
                                                    CUfunction kernel) {
  const OwnWork own;
  const std::scoped_lock lock(tracker_.mutex);
  if (shelf_users_.use_count() == 1) shelf_used_ = 0;
  if (kernel == nullptr || shelf_on_device_ == 0 || shelf_used_ == shelf_bytes) return nullptr;
  KeepLaunch launch{.pieces = {}, .arrived = shelf_on_device_ + shelf_used_};
  auto copies = std::make_shared<Copies>(*new (&shelf_->copies[shelf_used_]) std::uint32_t{0}, shelf_users_);
  std::size_t used = shelf_used_ + keep_alignment;
  for (const ByteRange range : ranges) {
    const ByteRange aligned{range.begin / keep_alignment * keep_alignment,
                            (range.end + keep_alignment - 1) / keep_alignment * keep_alignment};
    if (aligned.size() > shelf_bytes - used || copies->pieces.size() == jobs_per_launch) continue;
    launch.pieces[copies->pieces.size()] = {shelf_on_device_ + used, aligned.begin, aligned.size()};
    copies->pieces.emplace_back(range, reinterpret_cast<Address>(&shelf_->copies[used]) + range.begin - aligned.begin);
    used += aligned.size();
  }
  if (copies->pieces.empty() || !launch_keep(kernel, launch, handle_of(stream))) return nullptr;
  shelf_used_ = used;
  ++lanes_[stream.key].launches;
  return copies;
}

bool Waiter::is_own_stream_free() {
  const std::scoped_lock lock(tracker_.mutex);
  own_stream_stuck_ = own_stream_stuck_ && DRIVER(cuStreamQuery)(own_stream_) == CUDA_ERROR_NOT_READY;
  return !own_stream_stuck_;
}

bool Waiter::finish_own_stream() {
  const Hold hold = hold_anywhere();
  if (hold == Hold::none) return DRIVER(cuStreamSynchronize)(own_stream_) == CUDA_SUCCESS;
  const CUresult status = poll(hold, [&] { return DRIVER(cuStreamQuery)(own_stream_); });
  if (status != CUDA_ERROR_NOT_READY) return status == CUDA_SUCCESS;
  const std::scoped_lock lock(tracker_.mutex);
  own_stream_stuck_ = true;
  state::send_limitation("the GPU was held up, so some allocations were not poisoned or some contents not inspected");
  return false;
}

bool Waiter::can_fill(CUfunction keep_kernel) {
  if (!is_own_stream_free()) return false;
  if (hold_anywhere() == Hold::none || shelf_on_device_ == 0) return true;
  DRIVER(cuMemsetD32Async)(shelf_on_device_ + offsetof(Shelf, trial), 0, 1, own_stream_);
  if (keep_kernel != nullptr)
    launch_keep(keep_kernel, {.pieces = {}, .arrived = shelf_on_device_ + offsetof(Shelf, trial)}, own_stream_);
  return finish_own_stream();
}

bool Waiter::can_read(Address from) {
  if (!is_own_stream_free()) return false;
  if (hold_anywhere() == Hold::none || shelf_on_device_ == 0) return true;
  DRIVER(cuMemcpyAsync)(reinterpret_cast<CUdeviceptr>(&shelf_->trial), from, 1, own_stream_);
  return finish_own_stream();
}

}  // namespace plumbline::devices::gpu
