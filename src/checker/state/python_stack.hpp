// The Python lines that led to a call.
//
// Nothing here takes the GIL: most calls come without it, and its holder may be waiting for the caller. None is needed,
// since only a thread itself changes its frames, and that thread is here.
#pragma once

#include "checker/state/site.hpp"

namespace plumbline::state {

/// Looks for CPython in this process. If it is one whose frames cannot be read, gives a note for the summary.
std::string attach_to_python();

/// The calling thread's lines, or null.
const Script* own_python_stack();
/// The same, but on a thread of PyTorch's autograd they continue in the thread that waits for it in backward().
const Script* python_stack();

}  // namespace plumbline::state
