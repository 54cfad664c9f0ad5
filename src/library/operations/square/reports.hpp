// Where the kernels of a refinement report, and how the host learns of it.
#pragma once

#include "library/operations/square/scaled.hpp"

namespace plumbline::detail::square {

/// A report for each right-hand side, and then for each probe.
class Reports {
 public:
  Reports(Backend& backend, Index sides, Index probes)
      : backend_(&backend),
        sides_(sides),
        is_near_(backend.context() == nullptr || sides <= most_near_sides),
        all_(backend, sides + probes, is_near_ ? Memory::shared : Memory::scratch),
        summary_(backend, is_near_ ? 0 : 1, Memory::shared) {}

  /// For kernels.
  [[nodiscard]] backend::SideReport* data() const { return all_.data(); }

  /// Waits for the kernels.
  [[nodiscard]] backend::SideSummary summary() const {
    if (!is_near_) backend::summarize(*backend_, data(), sides_, summary_.data());
    backend_->wait();
    if (!is_near_) return *summary_.data();
    backend::SideSummary summary;
    backend::cpu::summarize(data(), sides_, &summary);
    return summary;
  }

  /// After summary().
  [[nodiscard]] std::vector<backend::SideReport> read(Index first, Index count) const {
    if (is_near_) return {data() + first, data() + first + count};
    std::vector<backend::SideReport> reports(count);
    backend_->download(reports.data(), data() + first, count * sizeof(backend::SideReport));
    return reports;
  }

 private:
  /// A GPU writes so few to the host's memory sooner than it launches a summary.
  static constexpr Index most_near_sides = 512;

  Backend* backend_;
  Index sides_;
  bool is_near_;
  Buffer<backend::SideReport> all_;
  Buffer<backend::SideSummary> summary_;
};

}  // namespace plumbline::detail::square
