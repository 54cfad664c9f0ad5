// Launching a kernel on a context's stream.
#pragma once

#include "library/cuda/grid.hpp"

namespace plumbline::backend::cuda {

template <class... Parameters>
void launch(Context& context, void (*kernel)(Parameters...), Grid grid, std::type_identity_t<Parameters>... arguments) {
  void* addresses[] = {static_cast<void*>(&arguments)...};
  context.launch(reinterpret_cast<const void*>(kernel), grid, addresses);
}

}  // namespace plumbline::backend::cuda
