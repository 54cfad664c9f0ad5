// What the files of the preloaded library share. Its functions may be called before its constructor has run.
#pragma once

#include <atomic>

#include "checker/layer/preload/handover.hpp"
#include "checker/protocol/shared.hpp"

/// Marks a function that stands in front of libc's.
#define INTERPOSED extern "C" __attribute__((visibility("default")))

namespace plumbline::preload {

void* find_next(const char* name);
/// The same for a function that may be in a library outside the global scope.
void* find_hidden(const char* name);

/// The function that one of this library's stands in front of.
template <class Function> class Next {
 public:
  explicit constexpr Next(const char* name) noexcept : name_(name) {}

  Function* get() {
    if (found_ == nullptr) found_ = find_next(name_);
    return reinterpret_cast<Function*>(found_.load());
  }

 private:
  const char* name_;
  std::atomic<void*> found_ = nullptr;
};

/// The launcher's shared memory, whatever has become of the environment. Null, with errno set, if it is out of reach.
protocol::Shared* session();
/// The path under which this library was loaded.
const char* own_path();
/// Puts back the launcher's variables, if the program has removed them.
void restore_environment();

/// Empty until the process uses CUDA.
const layer::Services& started_layer();
void tell_of_piece(const protocol::Piece& piece);
void tell_launcher(protocol::Subject subject, std::string_view letter);
/// Python is about to start an extension module.
void before_python_extension();

/// Ends the process, once the launcher knows why.
[[noreturn]] void end_run();

void watch_faults(layer::FaultObserver observer);

}  // namespace plumbline::preload
