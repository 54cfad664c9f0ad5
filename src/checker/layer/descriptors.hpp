// What a call depends on beyond its own arguments: the handle's settings and the descriptors' fields.
#pragma once

#include "checker/layer/vendor.hpp"

namespace plumbline::layer {

/// Sets the pointer mode and appends the descriptors' fields. Gives the stream's handle. Throws contracts::Unsupported.
Address expand(Arguments& arguments);

/// Appends "NAME.needed" for each workspace, from the vendor's size query if `ask`, and otherwise as 0.
void add_workspace_sizes(Arguments& arguments, bool ask);

using Observer = void (*)(const Frame& frame);
/// For the few settings that the libraries have no getter for, a function to call after their setter.
Observer find_observer(std::string_view name);
/// Drops what was observed of an earlier descriptor at that address.
void forget_descriptor(Address descriptor);

}  // namespace plumbline::layer
