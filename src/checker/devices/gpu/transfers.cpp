#include "checker/devices/gpu/transfers.hpp"

namespace plumbline::devices::gpu {
namespace {

using state::FailedTransfer;
using state::rows_of;

/// The asynchronous form of each has the same parameters, and a stream after them.
state::Transfer decode(std::string_view routine, const void* parameters) {
  if (routine == "cudaMemcpy" || routine == "cudaMemcpyAsync") {
    const auto& p = *static_cast<const cudaMemcpy_v3020_params*>(parameters);
    return state::linear_copy(routine, p.dst, p.src, p.count, p.kind);
  }
  if (routine == "cudaMemcpy2D" || routine == "cudaMemcpy2DAsync") {
    const auto& p = *static_cast<const cudaMemcpy2D_v3020_params*>(parameters);
    return state::pitched_copy(routine, p.dst, p.dpitch, p.src, p.spitch, p.width, p.height, p.kind);
  }
  if (routine == "cudaMemset" || routine == "cudaMemsetAsync") {
    const auto& p = *static_cast<const cudaMemset_v3020_params*>(parameters);
    return {routine, rows_of(p.devPtr, p.count)};
  }
  if (routine == "cudaMemset2D" || routine == "cudaMemset2DAsync") {
    const auto& p = *static_cast<const cudaMemset2D_v3020_params*>(parameters);
    return {routine, rows_of(p.devPtr, p.width, p.height, p.pitch)};
  }
  return {routine};
}

}  // namespace

bool is_transfer(std::string_view name) { return name.starts_with("cudaMemcpy") || name.starts_with("cudaMemset"); }

std::optional<FailedTransfer> failure_of(const CUpti_CallbackData& call) {
  const cudaError_t status = *static_cast<const cudaError_t*>(call.functionReturnValue);
  if (state::name_of_refusal(status).empty()) return std::nullopt;
  const std::string_view name = call.functionName;
  return FailedTransfer{decode(name.substr(0, name.find('_')), call.functionParams), status};
}

}  // namespace plumbline::devices::gpu
