// Shows each segmentation fault to the layer before it takes its course.
//
// The program's handler keeps its flags and its mask. Only its address is exchanged for on_fault's, and the program is
// given the old one back whenever it asks, so it cannot tell.
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "checker/layer/preload/preload.hpp"

namespace plumbline::preload {
namespace {

using Action = struct sigaction;
using Handler = void (*)(int, siginfo_t*, void*);

Next<int(int, const Action*, Action*)> next_sigaction("sigaction");
/// Past any sanitizer, which would take on_fault, and so its own handler behind that, for one of the program's.
Next<int(int, const Action*, Action*)> libc_sigaction("__sigaction");
Next<sighandler_t(int, sighandler_t)> next_signal("signal");
Next<sighandler_t(int, sighandler_t)> next_sysv_signal("__sysv_signal");

std::atomic<layer::FaultObserver> layers_observer = nullptr;
/// Null for the default action. By the calling convention, one that takes only the number may be given all three.
std::atomic<Handler> programs_handler = nullptr;
std::atomic<int> programs_flags = 0;
/// The child of a vfork has handlers of its own, but shares these variables with its parent.
std::atomic<pid_t> owner = 0;

/// Their first call may come from a signal handler, where dlsym is not safe.
__attribute__((constructor)) void look_up_early() {
  next_sigaction.get();
  libc_sigaction.get();
  next_signal.get();
  next_sysv_signal.get();
}

void on_fault(int number, siginfo_t* fault, void* context) {
  const Handler handler = programs_handler;
  const bool was_sent = fault == nullptr || fault->si_code <= SI_USER;
  const int interrupted_errno = errno;
  if (!was_sent) layers_observer.load()(*fault, *static_cast<ucontext_t*>(context), handler != nullptr);
  errno = interrupted_errno;
  if (handler != nullptr) {
    handler(number, fault, context);
    return;
  }
  // On return the instruction faults again, and ends the process just as it would have.
  const Action fatal{};
  libc_sigaction.get()(number, &fatal, nullptr);
  if (was_sent) raise(number);
}

/// Puts on_fault in front of whatever is installed now.
void stand_in_front() {
  Action action{};
  if (layers_observer == nullptr || owner != getpid() || libc_sigaction.get()(SIGSEGV, nullptr, &action) != 0) return;
  if (action.sa_sigaction == on_fault || action.sa_handler == SIG_IGN) return;
  programs_handler = action.sa_sigaction;
  programs_flags = action.sa_flags;
  if (action.sa_handler == SIG_DFL) action.sa_flags = SA_ONSTACK;  // Go refuses a handler without it.
  action.sa_flags |= SA_SIGINFO;
  action.sa_sigaction = on_fault;
  libc_sigaction.get()(SIGSEGV, &action, nullptr);
}

/// After the program has asked for its action, and perhaps set another.
void conceal(Action* old) {
  if (old != nullptr && old->sa_sigaction == on_fault) {
    old->sa_sigaction = programs_handler;
    old->sa_flags = programs_flags;
  }
  stand_in_front();
}

sighandler_t concealed(int number, sighandler_t old_handler) {
  Action old{};
  old.sa_handler = old_handler;
  if (number == SIGSEGV) conceal(&old);
  return old.sa_handler;
}

}  // namespace

void watch_faults(layer::FaultObserver observer) {
  owner = getpid();
  pthread_atfork(nullptr, nullptr, [] { owner = getpid(); });
  layers_observer = observer;
  stand_in_front();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, *-reserved-identifier): libc's forms.
INTERPOSED int sigaction(int number, const Action* action, Action* old) noexcept {
  const int result = next_sigaction.get()(number, action, old);
  if (number == SIGSEGV && result == 0) conceal(old);
  return result;
}

INTERPOSED sighandler_t signal(int number, sighandler_t handler) noexcept {
  return concealed(number, next_signal.get()(number, handler));
}

/// What `signal` is compiled to under a strict C standard.
INTERPOSED sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  return concealed(number, next_sysv_signal.get()(number, handler));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, *-reserved-identifier)

}  // namespace plumbline::preload
