// Faults that kernels find in their data, on the way to the call and the thread that caused them.
#pragma once

#include "library/backend/buffer.hpp"
#include "library/backend/faults.hpp"

#include <plumbline/detail/dense.hpp>

namespace plumbline::detail {

/// A FaultRecord that a back end's kernels can write.
using FaultBox = backend::Buffer<backend::FaultRecord>;

enum class Reporting {
  none,          ///< As in BLAS.
  at_once,       ///< The call waits and throws.
  at_next_wait,  ///< The next wait of the same thread throws. In a graph, which any thread may launch, that of any.
};

/// The watch over one call.
class FaultWatch {
 public:
  FaultWatch(backend::Backend& backend, Reporting reporting);
  FaultWatch(const FaultWatch&) = delete;
  FaultWatch& operator=(const FaultWatch&) = delete;
  ~FaultWatch() = default;

  [[nodiscard]] backend::Watch watch() const { return watch_; }
  /// After the kernels: waits and throws if the fault is due at once.
  void finish() const;
  /// The call has written all of `output`, so another thread that reads it should hear of a fault too.
  void attach_to(Storage& output) const;

 private:
  backend::Backend& backend_;
  backend::Watch watch_;
  backend::FaultRecord on_host_;
  std::shared_ptr<FaultBox> box_;
};

/// Waits before an array's values leave its device. Throws as synchronize() does, or the fault of another thread's call
/// that wrote them.
void wait_for_values(Device device, Storage* storage);

}  // namespace plumbline::detail
