// OpenBLAS maps a large buffer for each processor as it is loaded, and one for its first caller. If `ulimit -v` leaves
// no room for one, it tries again for ever. This uses nothing but libc, and may run before any constructor has.
#pragma once

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstddef>

namespace plumbline::protocol {

inline bool has_address_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

class BlasRoom {
 public:
  /// Before OpenBLAS is loaded. Where room is short, it is shown one processor. False if there is none even so
  /// for that one's buffer, the caller's, and `code_bytes` of libraries that are yet to be mapped.
  bool enter(std::size_t code_bytes) {
    if (!has_address_limit() || sched_getaffinity(0, sizeof usual_, &usual_) != 0) return true;
    if (has_room(ample * buffer_bytes * (CPU_COUNT(&usual_) + 1))) return true;
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    narrowed_ = sched_setaffinity(0, sizeof one, &one) == 0;
    return has_room(2 * buffer_bytes + code_bytes);
  }

  /// After it has been loaded.
  void leave() {
    if (narrowed_) sched_setaffinity(0, sizeof usual_, &usual_);
  }

  static constexpr const char* advice = "'ulimit -v' leaves it too few addresses; raise that by 512 MiB";

 private:
  /// What OpenBLAS maps for each thread, at most.
  static constexpr std::size_t buffer_bytes = std::size_t{128} << 20;
  /// Room is short unless it holds the buffers this many times: most of it is for the user's data.
  static constexpr std::size_t ample = 8;

  static bool has_room(std::size_t bytes) {
    void* trial = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
  }

  cpu_set_t usual_{};
  bool narrowed_ = false;
};

}  // namespace plumbline::protocol
