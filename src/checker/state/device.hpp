// What the checker needs from the device that the program runs on: the GPU, or the CPU's emulation of one.
#pragma once

#include <memory>

#include "checker/state/memory.hpp"
#include "checker/state/order.hpp"
#include "checker/state/scan.hpp"

namespace plumbline::state {

/// The handles of the two default streams, in the runtime and the driver alike.
inline constexpr Address legacy_stream = 1;
inline constexpr Address per_thread_stream = 2;

/// Memory as it was at one point of a stream that could not be waited for.
class Keepsake {
 public:
  virtual ~Keepsake() = default;
  /// Whether the stream has got that far. Calls nothing in CUDA.
  [[nodiscard]] virtual bool is_ready() const = 0;
  /// The address of the copy of `bytes`, which is aligned as they are, if they were kept.
  [[nodiscard]] virtual std::optional<Address> find(ByteRange bytes) const = 0;
};

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  /// Whether the tracker hears of every allocation, copy and synchronisation.
  [[nodiscard]] virtual bool is_tracked() const = 0;
  [[nodiscard]] virtual bool reaches_pageable_memory() = 0;
  /// Whether `address` is ordinary memory that the host can read.
  [[nodiscard]] virtual bool is_pageable(Address address) = 0;
  /// Whether `address` belongs to another GPU, which the current one has no access to.
  [[nodiscard]] virtual bool is_out_of_reach(Address address) = 0;
  /// An allocation that the tracker has not heard of.
  [[nodiscard]] virtual std::optional<Allocation> query(Address address) = 0;
  [[nodiscard]] virtual Stream stream(Address handle) = 0;

  /// The calling thread's.
  [[nodiscard]] virtual Address current_context() { return 0; }
  /// Sets up what inspection needs, at a time when the program expects to wait.
  virtual void prepare() {}

  /// Waits for the stream, which orders nothing for the program. False if the device has failed, or if the stream may
  /// be waiting for the program; `program_waits` says that it is about to wait for the stream itself.
  virtual bool wait(const Stream& stream, bool program_waits) = 0;
  /// Whether the stream's queue can take work of the layer's without the risk that it fills up and blocks the program.
  virtual bool has_room(const Stream& /*stream*/) { return true; }
  /// Queues copies of the ranges to the host. Null if there is no room for them.
  virtual std::shared_ptr<const Keepsake> keep(const std::vector<ByteRange>& /*ranges*/, const Stream& /*stream*/) {
    return nullptr;
  }
  /// Copies `count` pieces of `width` bytes, `pitch` apart, to consecutive host memory. Waits for no stream.
  virtual bool read(void* to, Address from, Index width, Index count, Index pitch) = 0;
  /// At most one poison and one non-finite sighting for each operand. The stream has been waited for.
  virtual std::vector<Sighting> scan(const contracts::Call& call, Phase phase) = 0;
  /// Queues the same scan in the stream, to be collected under `ticket`, which is below `tickets`.
  virtual void scan_later(const contracts::Call& /*call*/, Phase /*phase*/, const Stream& /*stream*/,
                          std::size_t /*ticket*/) {}
  /// What queued scans have found since the last call. Waits for nothing.
  virtual std::map<std::size_t, std::vector<Sighting>> collect() { return {}; }

  /// More than a stream's queue holds, so that a ticket is not used again while its scan waits.
  static constexpr std::size_t tickets = 4096;
};

/// The Stream::key for a handle, on the calling thread.
Address stream_key(Address handle);

/// Device::read, for memory that is the host's.
void read_on_host(void* to, Address from, Index width, Index count, Index pitch);

/// Whether the host can read `address`, without risking a fault.
bool is_readable(Address address);

}  // namespace plumbline::state
