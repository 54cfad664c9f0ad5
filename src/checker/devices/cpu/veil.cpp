#include "checker/devices/cpu/veil.hpp"

#include <sys/mman.h>

#include "checker/state/channel.hpp"

namespace plumbline::devices::cpu {
namespace {

/// Drawing it takes time for each page in use. It stays open whenever that has cost more than this, and one part in
/// `share_of_run` of the run.
constexpr std::chrono::milliseconds free_allowance{100};
constexpr int share_of_run = 32;

}  // namespace

void Veil::lift() {
  const std::scoped_lock lock(mutex_);
  ++holders_;
  if (closed_) draw(false);
}

void Veil::lower() {
  const std::scoped_lock lock(mutex_);
  if (--holders_ == 0 && in_use_ && spent_ < free_allowance + (Clock::now() - start_) / share_of_run) draw(true);
}

void Veil::use() {
  const std::scoped_lock lock(mutex_);
  in_use_ = true;
}

void Veil::cover(model::ByteRange region) {
  const std::scoped_lock lock(mutex_);
  regions_.push_back(region);
}

void Veil::draw(bool closed) {
  const Clock::time_point begin = Clock::now();
  for (const model::ByteRange region : regions_)
    if (mprotect(reinterpret_cast<void*>(region.begin), region.size(), closed ? PROT_NONE : PROT_READ | PROT_WRITE) !=
            0 &&
        !closed)
      state::stop("the CPU device could not make its memory writable again; the machine may have run out of it");
  closed_ = closed;
  spent_ += Clock::now() - begin;
}

}  // namespace plumbline::devices::cpu
