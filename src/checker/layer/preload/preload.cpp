// The library that is preloaded into the program and all its children. It needs nothing but libc, and loads the layer,
// out of the program's sight, only in a process that uses CUDA.
#include "checker/layer/preload/preload.hpp"

#include <cblas.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/close_range.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

#include "checker/protocol/blas_room.hpp"

using plumbline::machine::Entry;
using plumbline::machine::Frame;
namespace preload = plumbline::preload;
namespace protocol = plumbline::protocol;

extern "C" Entry plumbline_entries[], plumbline_entries_end[];

namespace {

using Dlsym = void* (*)(void*, const char*);
using Path = std::array<char, PATH_MAX>;

/// Twice what the layer, OpenBLAS and LAPACK map in Debian 12.
constexpr std::size_t layer_bytes = std::size_t{128} << 20;

Dlsym real_dlsym() { return reinterpret_cast<Dlsym>(dlvsym(RTLD_NEXT, "dlsym", plumbline::machine::first_glibc)); }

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

bool is_own(void* function) {
  Dl_info owner{};
  return dladdr(function, &owner) != 0 && std::strcmp(owner.dli_fname, preload::own_path()) == 0;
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
    if (function != nullptr && !is_own(function)) return function;
    if (library != nullptr) dlclose(library);
  }
  return nullptr;
}

plumbline::layer::Services services;
thread_local bool starting = false;

/// Loading a library takes a descriptor for a moment. If the program has none left, a thread with a table of its own
/// has.
void load_without_descriptors(Path& path) {
  if (const int spare = open("/", O_PATH | O_CLOEXEC); spare >= 0) {
    close(spare);
    return;
  }
  const auto load = [](void* name) -> void* {
    const bool has_own_table = syscall(SYS_close_range, 0, UINT_MAX, CLOSE_RANGE_UNSHARE) == 0;
    return has_own_table ? dlopen(static_cast<const char*>(name), RTLD_NOW | RTLD_LOCAL) : nullptr;
  };
  if (pthread_t thread{}; pthread_create(&thread, nullptr, load, path.data()) == 0) pthread_join(thread, nullptr);
}

/// Any triangular solve makes OpenBLAS map its caller's buffer, which it keeps. Later the room may be gone.
void claim_blas_buffer(void* layer) {
  const auto solve = reinterpret_cast<decltype(&cblas_dtrsm)>(real_dlsym()(layer, "cblas_dtrsm"));
  const double a = 1;
  double b = 1;
  solve(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, 1, 1, 1, &a, 1, &b, 1);
}

[[noreturn]] void give_up(protocol::Shared& session, const char* reason) {
  Path text{};
  std::snprintf(text.data(), text.size(), "the checker could not be loaded into the program: %s", reason);
  if (!deliver(session.mailbox, protocol::Subject::failure, text.data()))
    std::fprintf(stderr, "plumbline: error: %s\n", text.data());
  preload::end_run();
}

void load_layer() {
  protocol::Shared* session = preload::session();
  if (session == nullptr) {
    std::fprintf(stderr, "plumbline: this process is not checked: it cannot reach the launcher (%s)\n",
                 std::strerror(errno));
    return;
  }
  const char* self = preload::own_path();
  Path path{};
  const auto folder = static_cast<int>(std::strrchr(self, '/') - self);
  std::snprintf(path.data(), path.size(), "%.*s/libplumbline_layer.so", folder, self);
  protocol::BlasRoom room;
  if (!room.enter(layer_bytes)) give_up(*session, protocol::BlasRoom::advice);
  load_without_descriptors(path);
  void* layer = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
  room.leave();
  if (layer == nullptr) give_up(*session, dlerror());
  if (protocol::has_address_limit()) claim_blas_buffer(layer);
  const auto start_layer = reinterpret_cast<plumbline::layer::StartLayer>(real_dlsym()(layer, "plumbline_start_layer"));
  services = start_layer({find_real, session, preload::watch_faults});
}

void start() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (starting) return;  // The layer's own start initialises the driver, which calls back.
  starting = true;
  pthread_once(&once, load_layer);
  starting = false;
}

}  // namespace

void* preload::find_next(const char* name) {
  // dlsym must return here: RTLD_NEXT means the next after its caller.
  void* volatile next = real_dlsym()(RTLD_NEXT, name);
  return next;
}

void* preload::find_hidden(const char* name) { return find_real(name); }

const plumbline::layer::Services& preload::started_layer() { return services; }

void preload::tell_of_piece(const protocol::Piece& piece) {
  if (services.on_piece != nullptr) services.on_piece(piece);
}

void preload::tell_launcher(protocol::Subject subject, std::string_view letter) {
  if (protocol::Shared* shared = session()) deliver(shared->mailbox, subject, letter);
}

void preload::end_run() {
  std::fflush(nullptr);
  _exit(2);
}

extern "C" {

void* plumbline_enter(Frame* frame) {
  if (services.dispatch == nullptr) start();
  Entry& entry = *frame->entry;
  if (entry.real == nullptr) entry.real = find_real(entry.name);
  return services.dispatch != nullptr ? services.dispatch(*frame) : entry.real;
}

/// Returned in two registers: the answer, or else the function to pass the question on to.
struct LookUp {
  void* symbol;
  Dlsym pass_to;
};

LookUp plumbline_look_up(void* library, const char* name) {
  // A runtime is about to start the driver, which then looks for CUDA_INJECTION64_PATH.
  if (std::string_view(name).starts_with("cuGetProcAddress") || std::string_view(name) == "cuInit")
    preload::restore_environment();
  if (std::string_view(name).starts_with("PyInit_")) preload::before_python_extension();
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
