// Makes the CPU device's memory inaccessible while only the program's own code runs, so that its use on the host faults
// as it does with a GPU. A page's protection holds for all threads, so a use while the device works is missed.
#pragma once

#include <chrono>
#include <mutex>
#include <vector>

#include "model/footprint.hpp"

namespace plumbline::devices::cpu {

class Veil {
 public:
  /// Hold one to touch the device's memory, or to add to it.
  class Lifted {
   public:
    explicit Lifted(Veil& veil) : veil_(veil) { veil.lift(); }
    Lifted(const Lifted&) = delete;
    Lifted& operator=(const Lifted&) = delete;
    ~Lifted() { veil_.lower(); }

   private:
    Veil& veil_;
  };

  /// What a Lifted does at its two ends.
  void lift();
  void lower();

  /// Until this is called, it hides nothing.
  void use();
  void cover(model::ByteRange region);

 private:
  using Clock = std::chrono::steady_clock;

  void draw(bool closed);

  std::mutex mutex_;
  std::vector<model::ByteRange> regions_;
  int holders_ = 0;
  bool in_use_ = false;
  bool closed_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::duration spent_{};
};

}  // namespace plumbline::devices::cpu
