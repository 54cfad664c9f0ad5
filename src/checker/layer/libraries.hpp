// What --show, --expect and --verify ask of the vendor's libraries.
#pragma once

#include "checker/explain/checks.hpp"
#include "checker/layer/descriptors.hpp"

namespace plumbline::layer {

explain::Libraries& loaded_libraries();

/// Keeps the tolerances that the program sets for iterative solvers, which cannot be asked for. Null for other calls.
Observer find_tolerance_observer(std::string_view name);

}  // namespace plumbline::layer
