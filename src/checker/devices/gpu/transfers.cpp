#include "checker/devices/gpu/transfers.hpp"

namespace plumbline::layer::gpu {
namespace {

using state::FailedTransfer;
using state::rows_of;

/// The asynchronous form of each has the same parameters, and a stream after them.
void decode(std::string_view routine, const void* parameters, FailedTransfer& transfer) {
  if (routine.ends_with("Async")) routine.remove_suffix(5);
  if (routine == "cudaMemcpy") {
    const auto& p = *static_cast<const cudaMemcpy_v3020_params*>(parameters);
    std::tie(transfer.to, transfer.from, transfer.kind) =
        std::tuple{rows_of(p.dst, p.count), rows_of(p.src, p.count), p.kind};
  } else if (routine == "cudaMemcpy2D") {
    const auto& p = *static_cast<const cudaMemcpy2D_v3020_params*>(parameters);
    std::tie(transfer.to, transfer.from, transfer.kind) =
        std::tuple{rows_of(p.dst, p.width, p.height, p.dpitch), rows_of(p.src, p.width, p.height, p.spitch), p.kind};
  } else if (routine == "cudaMemset") {
    const auto& p = *static_cast<const cudaMemset_v3020_params*>(parameters);
    transfer.to = rows_of(p.devPtr, p.count);
  } else if (routine == "cudaMemset2D") {
    const auto& p = *static_cast<const cudaMemset2D_v3020_params*>(parameters);
    transfer.to = rows_of(p.devPtr, p.width, p.height, p.pitch);
  }
}

}  // namespace

bool is_transfer(std::string_view name) { return name.starts_with("cudaMemcpy") || name.starts_with("cudaMemset"); }

std::optional<FailedTransfer> failure_of(const CUpti_CallbackData& call) {
  const cudaError_t status = *static_cast<const cudaError_t*>(call.functionReturnValue);
  if (state::name_of_refusal(status).empty()) return std::nullopt;
  const std::string_view name = call.functionName;
  FailedTransfer transfer{name.substr(0, name.find('_')), status};
  decode(transfer.routine, call.functionParams, transfer);
  return transfer;
}

}  // namespace plumbline::layer::gpu
