// The vendor's libraries as the program has loaded them. They may be of another CUDA release than this build's headers.
#pragma once

#include "checker/devices/cpu/replacements.hpp"

namespace plumbline::emulation {

/// Gives the vendor's own function, or null if no loaded library has it. The layer sets this as it starts.
inline void* (*find_loaded)(const char* name) = nullptr;

#define LOADED(function) reinterpret_cast<decltype(&(function))>(find_loaded(#function))

/// As cudaRuntimeGetVersion gives it.
int runtime_version();

void add_random(Replacements& table);
void add_lt_algorithms(Replacements& table);
/// Comes last, since it adapts what the others have added.
void add_releases(Replacements& table);

}  // namespace plumbline::emulation
