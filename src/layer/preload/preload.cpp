// The library that is preloaded into the program and all its children. It needs nothing but libc, and loads the layer,
// out of the program's sight, only in a process that uses CUDA.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstring>

#include "layer/preload/frame.hpp"

using plumbline::layer::Entry;
using plumbline::layer::Frame;

extern "C" Entry plumbline_entries[], plumbline_entries_end[];

namespace {

using Dlsym = void* (*)(void*, const char*);
using Path = std::array<char, PATH_MAX>;

Dlsym real_dlsym() { return reinterpret_cast<Dlsym>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5")); }

Entry* find_entry(const char* name) {
  Entry* end = plumbline_entries_end;
  Entry* found =
      std::partition_point(plumbline_entries, end, [&](const Entry& e) { return std::strcmp(e.name, name) < 0; });
  return found != end && std::strcmp(found->name, name) == 0 ? found : nullptr;
}

/// The path of the n-th loaded library. The list is walked anew for each, because dlopen cannot be called during a
/// walk.
bool nth_library(int n, Path& path) {
  std::pair<int, Path*> search{n, &path};
  const auto visit = [](dl_phdr_info* library, std::size_t, void* data) {
    auto& [left, result] = *static_cast<decltype(search)*>(data);
    if (left == 0) std::snprintf(result->data(), result->size(), "%s", library->dlpi_name);
    return left-- == 0 ? 1 : 0;
  };
  return dl_iterate_phdr(visit, &search) != 0;
}

/// Keeps the library that holds `function` loaded, now that its address is remembered.
void* pin(void* function) {
  Dl_info owner{};
  if (dladdr(function, &owner) != 0) dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return function;
}

void* find_real(const char* name) {
  const Entry* entry = find_entry(name);
  if (entry != nullptr && entry->real != nullptr) return entry->real;
  if (void* next = real_dlsym()(RTLD_NEXT, name)) return pin(next);
  // Python's extensions, for one, load their libraries outside the global scope.
  Path path{};
  for (int n = 1; nth_library(n, path); ++n) {
    void* library = dlopen(path.data(), RTLD_LAZY | RTLD_NOLOAD);
    void* function = library != nullptr ? real_dlsym()(library, name) : nullptr;
    if (function != nullptr && (entry == nullptr || function != entry->stub)) return function;
    if (library != nullptr) dlclose(library);
  }
  return nullptr;
}

plumbline::layer::Dispatch dispatch = nullptr;
thread_local bool starting = false;

void load_layer() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(load_layer), &self);
  Path path{};
  const auto folder = static_cast<int>(std::strrchr(self.dli_fname, '/') - self.dli_fname);
  std::snprintf(path.data(), path.size(), "%.*s/libplumbline_layer.so", folder, self.dli_fname);
  void* layer = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
  if (layer == nullptr) {
    std::fprintf(stderr, "plumbline: error: %s\n", dlerror());
    _exit(2);
  }
  dispatch = reinterpret_cast<plumbline::layer::StartLayer>(real_dlsym()(layer, "plumbline_start_layer"))(find_real);
}

void start() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (starting) return;  // The layer's own start initialises the driver, which calls back.
  starting = true;
  pthread_once(&once, load_layer);
  starting = false;
}

}  // namespace

extern "C" {

void* plumbline_enter(Frame* frame) {
  if (dispatch == nullptr) start();
  Entry& entry = *frame->entry;
  if (entry.real == nullptr) entry.real = find_real(entry.name);
  return dispatch != nullptr ? dispatch(*frame) : entry.real;
}

/// Returned in two registers: the answer, or else the function to pass the question on to.
struct LookUp {
  void* symbol;
  Dlsym pass_to;
};

LookUp plumbline_look_up(void* library, const char* name) {
  Entry* entry = std::strncmp(name, "cu", 2) == 0 && library != RTLD_NEXT ? find_entry(name) : nullptr;
  if (entry == nullptr) return {nullptr, real_dlsym()};
  void* function = real_dlsym()(library, name);
  if (function == entry->stub) function = find_real(name);
  if (function == nullptr) return {real_dlsym()(library, "(a function of a library that is not loaded)"), nullptr};
  if (entry->real == nullptr) entry->real = pin(function);
  // A second copy of the library, of another version, is left alone.
  return {entry->real == function ? entry->stub : function, nullptr};
}

/// The driver calls this as it starts, before any allocation: CUDA_INJECTION64_PATH names this library.
__attribute__((visibility("default"))) int InitializeInjection() {
  start();
  return 1;
}
}
