// Names that findings may use long after their source has gone: a buffer on the stack, or a library that is unloaded.
#pragma once

#include <string>
#include <string_view>

namespace plumbline::contracts {

/// An equal text that lives as long as the process.
const std::string& lasting(std::string_view name);

}  // namespace plumbline::contracts
