// The layer's waits for the GPU, in one context.
//
// Library calls and copies end by themselves, so it is safe to wait for them. A hold may not end until the program has
// gone on. While there is one, a wait is short and draws on an allowance; a stream that outlasts it is left alone until
// it moves, and what the rules would have read is copied in the stream's own order, to be read later.
#pragma once

#include <functional>

#include "checker/devices/gpu/driver.hpp"
#include "checker/state/tracker.hpp"

namespace plumbline::devices::gpu {

inline CUstream handle_of(const state::Stream& stream) { return reinterpret_cast<CUstream>(stream.handle); }

/// Lives as long as the process, since its context may end at any time and its copies are read at exit.
class Waiter {
 public:
  Waiter(state::Tracker& tracker, CUstream own_stream);

  /// As in state::Device.
  bool wait(const state::Stream& stream, bool program_waits);
  bool has_room(const state::Stream& stream);
  std::shared_ptr<const state::Keepsake> keep(const std::vector<model::ByteRange>& ranges, const state::Stream& stream,
                                              CUfunction kernel);

  // The layer's own stream can be held up too: streams share the hardware's queues, and a kernel may fill the GPU.
  // Work that must not be left pending in it is queued only after a harmless trial of its kind has come through.

  /// A large fill is a kernel, so the one that keeps inputs is tried too, if it is loaded.
  bool can_fill(CUfunction keep_kernel);
  bool can_read(Address from);
  /// Whether the own stream has got through all that it was given before.
  bool is_own_stream_free();
  bool finish_own_stream();

 private:
  /// One of the program's streams.
  struct Lane {
    CUevent marker = nullptr;
    int launches = 0;    ///< The layer's, since the stream was last seen to move.
    bool stuck = false;  ///< A wait has run out, and the stream has not been seen to reach the marker since.
  };

  struct Shelf;

  [[nodiscard]] state::Hold hold_ahead(const state::Stream& stream) const;
  [[nodiscard]] state::Hold hold_anywhere() const;
  /// Polls until `query` gives another status than "not ready", for as long as `hold` allows.
  CUresult poll(state::Hold hold, const std::function<CUresult()>& query);
  /// Whether the stream has yet to reach the point at which a wait ran out.
  bool is_stuck(const state::Stream& stream);
  /// Records the stream's marker. Null if the device has failed.
  CUevent mark(const state::Stream& stream);

  state::Tracker& tracker_;  ///< Its mutex guards what follows.
  CUstream own_stream_;
  bool own_stream_stuck_ = false;
  std::map<Address, Lane> lanes_;
  std::uint64_t allowance_empty_at_ = 0;
  Shelf* shelf_;
  Address shelf_on_device_ = 0;
  std::size_t shelf_used_ = 0;
  std::shared_ptr<void> shelf_users_ = std::make_shared<char>();
};

}  // namespace plumbline::devices::gpu
