#pragma once

#include <cstdint>

namespace plumbline::model {

/// How a call takes a matrix.
enum class Op : std::uint8_t { none, transpose, adjoint };

}  // namespace plumbline::model
