// The program's own copies and fills, in terms that both devices share.
#pragma once

#include <driver_types.h>

#include <limits>
#include <string_view>

#include "checker/state/site.hpp"

namespace plumbline::state {

/// One end of a copy, or a fill: `height` rows of `width` bytes, `pitch` apart.
inline Footprint rows_of(Address start, std::size_t width, std::size_t height = 1, std::size_t pitch = 0) {
  // A negative count reaches the runtime as a vast one.
  const auto count = [](std::size_t size) {
    return static_cast<Index>(std::min<std::size_t>(size, std::numeric_limits<Index>::max()));
  };
  return {start, 1, count(width), count(height), 1, count(pitch)};
}
inline Footprint rows_of(const void* start, std::size_t width, std::size_t height = 1, std::size_t pitch = 0) {
  return rows_of(reinterpret_cast<Address>(start), width, height, pitch);
}

/// How far a copy or a fill has got when its call returns.
enum class Completion : std::uint8_t {
  queued,
  staged,  ///< The stream's earlier work has ended and the source has been read, but the data may not have arrived.
  done,
};

constexpr bool writes_device(cudaMemcpyKind kind) {
  return kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
}
constexpr bool reads_device(cudaMemcpyKind kind) {
  return kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
}

/// A copy or a fill that the runtime refused for its arguments. An end that is absent or not decoded has no cells.
struct FailedTransfer {
  std::string_view routine;
  cudaError_t status;
  Footprint to{};
  Footprint from{};
  cudaMemcpyKind kind = cudaMemcpyHostToDevice;  ///< A fill too writes the device.
};

/// Empty unless the status blames the arguments.
constexpr std::string_view name_of_refusal(cudaError_t status) {
  if (status == cudaErrorInvalidValue) return "cudaErrorInvalidValue";
  if (status == cudaErrorInvalidPitchValue) return "cudaErrorInvalidPitchValue";
  if (status == cudaErrorInvalidSymbol) return "cudaErrorInvalidSymbol";
  return status == cudaErrorInvalidMemcpyDirection ? "cudaErrorInvalidMemcpyDirection" : "";
}

}  // namespace plumbline::state
