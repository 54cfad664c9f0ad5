// Whose code each frame is, so that the user's own line is blamed.
#pragma once

#include "checker/report/symbols.hpp"

namespace plumbline::report {

/// Sets each frame's standing.
void rank_frames(Backtrace& frames);

/// Whether the file lies where Python's packages are installed.
bool is_installed_package(std::string_view path);

}  // namespace plumbline::report
