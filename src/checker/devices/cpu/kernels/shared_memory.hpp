// A worker's shared memory, and the search for races in it.
//
// A block's threads run here one after another, and on a GPU mostly in step. A race would go unnoticed there, and give
// other results here, so it must not pass in silence.
#pragma once

#include "checker/devices/cpu/kernels/worker.hpp"

namespace plumbline::devices::cpu::kernels {

struct SharedVariable {
  /// An access, by the number of synchronisations that the worker had seen by then.
  struct Stamp {
    std::uint64_t time = 0;
    Address site = 0;
    unsigned thread = 0;
  };
  struct History {
    Stamp write;
    Stamp read;
  };

  Address start;
  std::size_t size;  ///< For the dynamic memory, the most that a launch may ask for.
  const char* name;
  std::vector<History> history{};  ///< For each byte, once races have been sought.
};

class SharedMemory {
 public:
  explicit SharedMemory(Worker& worker) : worker_(worker) {}

  /// Each variable keeps its place for good.
  void* place_of(const void* key, const char* name, std::size_t bytes);
  [[nodiscard]] bool holds(Address address) const { return address - addresses_.begin < addresses_.size(); }
  /// The variable that holds the address, or whose gap does. Null for any other memory.
  [[nodiscard]] SharedVariable* nearest(Address address);
  /// In the current launch.
  [[nodiscard]] ByteRange bytes_of(const SharedVariable& variable) const;
  [[nodiscard]] bool is_dynamic(const SharedVariable& variable) const { return variable.start == dynamic_start_; }

  void begin_block(bool seek_races);
  [[nodiscard]] bool seeks_races() const { return seeks_races_; }
  /// For a plain access by the current thread.
  void note_access(SharedVariable& variable, const kernel::Access& access);
  void note_barrier() { barrier_ = ++time_; }
  /// The lanes have waited for each other, or have exited.
  void note_warp_meeting(unsigned warp, unsigned lanes);
  /// The thread has used an atomic or a volatile variable, or a part of the block's barrier. That may order it with
  /// others.
  void note_signal(unsigned thread) { signalled_[thread] = warp_signalled_[thread / kernel::warp_size] = ++time_; }

 private:
  [[nodiscard]] bool races_with(const SharedVariable::Stamp& earlier, unsigned thread) const;

  Worker& worker_;
  ByteRange addresses_{};
  Address dynamic_start_ = 0;
  std::map<const void*, Address> starts_;
  std::map<Address, SharedVariable> variables_;

  bool seeks_races_ = false;
  std::uint64_t time_ = 0;
  std::uint64_t barrier_ = 0;
  std::array<std::uint64_t, most_threads_in_block> met_{};
  std::array<std::uint64_t, most_threads_in_block> signalled_{};
  std::array<std::uint64_t, most_threads_in_block / kernel::warp_size> warp_signalled_{};
};

}  // namespace plumbline::devices::cpu::kernels
