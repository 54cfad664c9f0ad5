// The kernel of the transpose in place. Any other transpose is an add().
#pragma once

#include "library/backend/kernel.hpp"

namespace plumbline::backend {

/// a is column-major, and either square or without padding. Afterwards its memory holds the column-major transpose.
/// Extra memory is O(max(rows, columns)) plus a constant.
PLUMBLINE_KERNEL(void, transpose_in_place, Out<T> a);

}  // namespace plumbline::backend
