// --show: a call and its operands, as the library sees them. Each text is whole, indented lines.
#pragma once

#include "checker/explain/reader.hpp"

namespace plumbline::explain {

std::string show_heading(const Call& call);
/// Before the call runs.
std::string show_inputs(const Call& call, const Reader& reader);
/// After its work has finished.
std::string show_results(const Call& call, const Reader& reader);

}  // namespace plumbline::explain
