// What a fuzz target defines. main.cpp gives it either libFuzzer's entry point or a main() that replays files.
#pragma once

#include <cstdlib>
#include <string_view>

namespace plumbline::fuzz {

void run(std::string_view text);

inline void require(bool condition) {
  if (!condition) std::abort();
}

}  // namespace plumbline::fuzz
