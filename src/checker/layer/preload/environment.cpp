// Keeps the launcher's variables for a program that clears its environment, and passes them to whatever it starts.
//
// exec is called between vfork and the new program, where neither malloc nor dlsym is safe. So the new environment is
// built on the stack, and the constructor looks up what exec needs.
#include <alloca.h>
#include <dlfcn.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "checker/layer/preload/preload.hpp"

namespace plumbline::preload {
namespace {

using Strings = char* const*;
using Exec = int(const char*, Strings, Strings);
using Spawn = int(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*, Strings, Strings);

Next<Exec> next_execve("execve");
Next<Exec> next_execvpe("execvpe");
Next<int(int, Strings, Strings)> next_fexecve("fexecve");
Next<Spawn> next_spawn("posix_spawn");
Next<Spawn> next_spawnp("posix_spawnp");
Next<int(const char*)> next_system("system");
Next<std::FILE*(const char*, const char*)> next_popen("popen");

struct Variable {
  const char* name;
  const char* value;  ///< Null if the launcher did not set it.
  bool is_list;       ///< The program may have items of its own in it.
};

std::array<char, 64> session_name{};
std::array<Variable, 4> variables{};

/// The value in "NAME=value", or null if the entry has another name.
const char* value_in(const char* entry, const char* name) {
  const std::size_t length = std::strlen(name);
  return std::strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : nullptr;
}

/// Null if there is no such variable.
const char* look_up(Strings environment, const char* name) {
  for (; environment != nullptr && *environment != nullptr; ++environment)
    if (const char* value = value_in(*environment, name)) return value;
  return nullptr;
}

__attribute__((constructor)) void remember() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    next_execve.get();
    next_execvpe.get();
    next_fexecve.get();
    const char* name = look_up(environ, protocol::session_variable);
    if (name == nullptr) return;
    std::snprintf(session_name.data(), session_name.size(), "%s", name);
    const char* injected = look_up(environ, "CUDA_INJECTION64_PATH");
    const bool is_injected = injected != nullptr && std::strcmp(injected, own_path()) == 0;
    variables = {{{protocol::session_variable, session_name.data(), false},
                  {"LD_PRELOAD", own_path(), true},
                  {"ASAN_OPTIONS", protocol::asan_option, true},
                  {"CUDA_INJECTION64_PATH", is_injected ? own_path() : nullptr, false}}};
  });
}

bool lacks(Strings environment, const Variable& variable) {
  if (variable.value == nullptr) return false;
  const char* value = look_up(environment, variable.name);
  return value == nullptr || (variable.is_list && std::strstr(value, variable.value) == nullptr);
}

/// Calls `start` with `given`, or with a copy that has the launcher's variables.
template <class Start> int with_session(Strings given, Start start) {
  remember();
  // A launcher that runs under another one has a session of its own.
  const char* named = look_up(given, protocol::session_variable);
  if ((named != nullptr && std::strcmp(named, session_name.data()) != 0) ||
      std::ranges::none_of(variables, [&](const Variable& variable) { return lacks(given, variable); }))
    return start(given);

  std::size_t count = 0;
  while (given != nullptr && given[count] != nullptr) ++count;
  auto** first = static_cast<char**>(alloca((count + variables.size() + 1) * sizeof(char*)));
  char** last = std::copy_n(given, count, first);
  for (const Variable& variable : variables) {
    if (!lacks(given, variable)) continue;
    const char* own = look_up(given, variable.name);
    if (own == nullptr) own = "";
    last = std::remove_if(first, last, [&](const char* entry) { return value_in(entry, variable.name) != nullptr; });
    const std::size_t size = std::strlen(variable.name) + std::strlen(variable.value) + std::strlen(own) + sizeof "=:";
    *last = static_cast<char*>(alloca(size));
    std::snprintf(*last++, size, "%s=%s%s%s", variable.name, variable.value, *own != '\0' ? ":" : "", own);
  }
  *last = nullptr;
  return start(first);
}

/// Calls `start` with the words of an execl, and leaves `rest` after the null that ends them.
template <class Start> int with_words(const char* first, std::va_list& rest, Start start) {
  std::va_list counted;
  va_copy(counted, rest);
  std::size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** words = static_cast<char**>(alloca(count * sizeof(char*)));
  words[0] = const_cast<char*>(first);
  for (std::size_t i = 1; i < count; ++i) words[i] = va_arg(rest, char*);
  return start(words);
}

}  // namespace

const char* own_path() {
  Dl_info self{};
  dladdr(&session_name, &self);
  return self.dli_fname;
}

protocol::Shared* session() {
  static std::atomic<protocol::Shared*> joined = nullptr;
  remember();
  if (joined == nullptr) joined = protocol::join(session_name.data());
  return joined;
}

void restore_environment() {
  with_session(environ, [](Strings whole) {
    for (const Variable& variable : variables)
      if (whole != environ && lacks(environ, variable)) setenv(variable.name, look_up(whole, variable.name), 1);
    return 0;
  });
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, modernize-avoid-variadic-functions): libc's forms.
INTERPOSED int execve(const char* path, Strings words, Strings environment) noexcept {
  return with_session(environment, [&](Strings whole) { return next_execve.get()(path, words, whole); });
}

INTERPOSED int execvpe(const char* file, Strings words, Strings environment) noexcept {
  return with_session(environment, [&](Strings whole) { return next_execvpe.get()(file, words, whole); });
}

INTERPOSED int fexecve(int file, Strings words, Strings environment) noexcept {
  return with_session(environment, [&](Strings whole) { return next_fexecve.get()(file, words, whole); });
}

INTERPOSED int execv(const char* path, Strings words) noexcept { return execve(path, words, environ); }

INTERPOSED int execvp(const char* file, Strings words) noexcept { return execvpe(file, words, environ); }

INTERPOSED int execl(const char* path, const char* first, ...) noexcept {
  std::va_list rest;
  va_start(rest, first);
  const int result = with_words(first, rest, [&](Strings words) { return execv(path, words); });
  va_end(rest);
  return result;
}

INTERPOSED int execlp(const char* file, const char* first, ...) noexcept {
  std::va_list rest;
  va_start(rest, first);
  const int result = with_words(first, rest, [&](Strings words) { return execvp(file, words); });
  va_end(rest);
  return result;
}

INTERPOSED int execle(const char* path, const char* first, ...) noexcept {
  std::va_list rest;
  va_start(rest, first);
  const int result = with_words(first, rest, [&](Strings words) { return execve(path, words, va_arg(rest, Strings)); });
  va_end(rest);
  return result;
}

INTERPOSED int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                           const posix_spawnattr_t* attributes, Strings words, Strings environment) {
  return with_session(environment,
                      [&](Strings whole) { return next_spawn.get()(child, path, actions, attributes, words, whole); });
}

INTERPOSED int posix_spawnp(pid_t* child, const char* file, const posix_spawn_file_actions_t* actions,
                            const posix_spawnattr_t* attributes, Strings words, Strings environment) {
  return with_session(environment,
                      [&](Strings whole) { return next_spawnp.get()(child, file, actions, attributes, words, whole); });
}

// These two start their shell without a call that can be stood in front of.
INTERPOSED int system(const char* command) {
  restore_environment();
  return next_system.get()(command);
}

INTERPOSED std::FILE* popen(const char* command, const char* mode) {
  restore_environment();
  return next_popen.get()(command, mode);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, modernize-avoid-variadic-functions)

}  // namespace plumbline::preload
