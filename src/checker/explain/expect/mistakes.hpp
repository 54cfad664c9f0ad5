// The plausible mistakes in a call, each as the change that would mend it.
#pragma once

#include <functional>

#include "checker/explain/reader.hpp"
#include "model/band_packings.hpp"

namespace plumbline::explain {

/// A call as it may have been meant.
struct Variant {
  Arguments arguments;
  const model::Packing* packing = nullptr;  ///< How the band array is really laid out.
  bool row_major = false;                   ///< The changes are those that row-major data needs.
  std::vector<std::string_view> by_rows{};  ///< Dense inputs that are really stored row by row, without padding.
};

using Change = std::function<void(Variant&)>;

/// How many elements of an operand there is room for, from its pointer on.
using Room = std::function<Index(const Operand&)>;

/// Changes that are combined must be applied in this order.
std::vector<Change> plausible_changes(const Call& call, const Room& room);

}  // namespace plumbline::explain
