// The program's own copies and fills, in terms that both devices share.
#pragma once

#include <driver_types.h>

#include <limits>
#include <string_view>

#include "checker/state/memory.hpp"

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

/// One of the runtime's copies or fills. An end that is absent or not decoded has no cells.
struct Transfer {
  std::string_view routine;
  Footprint to{};
  Footprint from{};
  cudaMemcpyKind kind = cudaMemcpyHostToDevice;  ///< A fill too writes the device.
};

// These take the arguments of cudaMemcpy and cudaMemcpy2D, in their order.
inline Transfer linear_copy(std::string_view routine, void* to, const void* from, std::size_t bytes,
                            cudaMemcpyKind kind) {
  return {routine, rows_of(to, bytes), rows_of(from, bytes), kind};
}
inline Transfer pitched_copy(std::string_view routine, void* to, std::size_t to_pitch, const void* from,
                             std::size_t pitch, std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  return {routine, rows_of(to, width, height, to_pitch), rows_of(from, width, height, pitch), kind};
}

/// One that the runtime refused for its arguments.
struct FailedTransfer : Transfer {
  cudaError_t status;
};

/// Why the runtime refuses one end of a transfer. The CPU device refuses by it, and the rules explain a refusal by it.
enum class Flaw : std::uint8_t { none, null, short_pitch, freed, overrun, not_allocated };

inline bool has_short_pitch(const Footprint& cells) { return cells.columns > 1 && cells.column_stride < cells.rows; }

/// `may_be_pageable`: if the cells are in no allocation, they are host memory, and the direction allows that.
inline Flaw flaw_of(const Footprint& cells, const std::optional<Allocation>& allocation, bool may_be_pageable) {
  if (cells.address == 0) return Flaw::null;
  if (has_short_pitch(cells)) return Flaw::short_pitch;
  if (!allocation) return may_be_pageable ? Flaw::none : Flaw::not_allocated;
  if (allocation->freed) return Flaw::freed;
  return allocation->kind == MemoryKind::registered || allocation->bytes.contains(cells.range()) ? Flaw::none
                                                                                                 : Flaw::overrun;
}

/// Empty unless the status blames the arguments.
constexpr std::string_view name_of_refusal(cudaError_t status) {
  if (status == cudaErrorInvalidValue) return "cudaErrorInvalidValue";
  if (status == cudaErrorInvalidPitchValue) return "cudaErrorInvalidPitchValue";
  if (status == cudaErrorInvalidSymbol) return "cudaErrorInvalidSymbol";
  return status == cudaErrorInvalidMemcpyDirection ? "cudaErrorInvalidMemcpyDirection" : "";
}

}  // namespace plumbline::state
