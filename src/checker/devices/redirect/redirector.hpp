// `plumbline run`: offers a call to the library's kernels. Whatever is in doubt is left to the vendor.
#pragma once

#include "checker/devices/target.hpp"
#include "model/offer.hpp"

namespace plumbline::devices::redirect {

/// Loads it at the first call.
const model::offer::Engine& engine();

/// What is the same on both devices.
class Redirector {
 public:
  Redirector(Target& target, bool always) : target_(target), always_(always) {}
  virtual ~Redirector() = default;

  /// True if the call has been run, and its status is in the frame.
  bool replace(const Route& route, Frame& frame);

 private:
  class Scalars;

  /// Nothing if the library cannot work in that stream. Throws Unsupported if it would not be in order there.
  virtual std::optional<model::offer::Queue> queue_of(Address stream) = 0;
  /// False only if the cells are known to be out of the device's reach.
  virtual bool may_reach(const model::Footprint& cells) = 0;
  [[nodiscard]] virtual bool host_reads_device() const = 0;
  /// Whether the library can call gemm, as its larger solves do.
  virtual bool has_gemm() = 0;

  model::Verdict offer_dense(const Route& route, Frame& frame);
  model::Verdict offer_sparse(const Route& route, const Frame& frame);

  Target& target_;
  bool always_;
};

/// With `always`, calls are replaced even where the vendor is expected to be faster. Call one of these, once.
Target& start_on_gpu(bool always);
Target& start_on_cpu(bool always);

}  // namespace plumbline::devices::redirect
