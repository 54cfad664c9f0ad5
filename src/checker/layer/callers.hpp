// Whose call it is. NVIDIA's libraries call each other, also from threads of their own.
#pragma once

#include "checker/protocol/vendors.hpp"

namespace plumbline::layer {

/// The one that holds this return address, or null. Its calls are none of the checker's business.
const protocol::Vendor* vendor_at(std::uint64_t caller);

}  // namespace plumbline::layer
