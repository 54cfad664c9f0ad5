#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "fuzz/target.hpp"

#ifdef PLUMBLINE_LIBFUZZER

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  plumbline::fuzz::run({data, size});
  return 0;
}

#else

/// Replays every file in a folder, and fails if there is none.
int main(int argc, char** argv) {
  int replayed = 0;
  for (const auto& entry : std::filesystem::directory_iterator(argv[argc - 1])) {
    std::fprintf(stderr, "%s\n", entry.path().c_str());
    std::ifstream file(entry.path(), std::ios::binary);
    plumbline::fuzz::run(std::string(std::istreambuf_iterator<char>(file), {}));
    ++replayed;
  }
  return replayed > 0 ? 0 : 1;
}

#endif
