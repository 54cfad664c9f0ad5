#include "checker/report/session.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "checker/report/children.hpp"

namespace plumbline::report {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// NVIDIA's tools use the driver's injection themselves, and refuse to share it.
bool is_profiled() {
  for (char** entry = environ; *entry != nullptr; ++entry)
    for (const char* prefix : {"CUDA_INJECTION64_PATH=", "NV_COMPUTE_PROFILER", "NV_NSIGHT", "NV_SANITIZER", "NV_TPS_"})
      if (std::string_view(*entry).starts_with(prefix)) return true;
  return false;
}

/// Puts `first` before what the variable already lists.
std::string in_front(const std::string& first, const char* name) {
  return variable(name).empty() ? first : first + ":" + variable(name);
}

pid_t spawn(const Launch& launch, const std::map<std::string, std::string>& added, const sigset_t& mask) {
  for (const auto& [name, value] : added) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  arguments.reserve(launch.program.size() + 1);
  for (const std::string& word : launch.program) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the program's exit status is lost.
  posix_spawn_file_actions_t streams{};
  posix_spawn_file_actions_init(&streams);
  if (launch.output_to_stderr) posix_spawn_file_actions_adddup2(&streams, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &mask);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &streams, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + launch.program.front());
  unsetenv("DEBUGINFOD_URLS");  // With it, libdw would stall the program while it searched the network.
  return child;
}

std::atomic<pid_t> running_program = 0;
std::atomic<Mailbox*> listening_to = nullptr;
std::atomic<bool> asked_to_end = false;
std::atomic<bool> is_starting = false;

void on_signal(int number, siginfo_t* sent, void* /*context*/) {
  const int interrupted_errno = errno;
  while (is_starting) sched_yield();  // This is then a thread of a library's, such as OpenBLAS's.
  if (number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGHUP) asked_to_end = true;
  // A terminal's signals reach the program by themselves.
  if (const pid_t program = running_program; program != 0 && number != SIGCHLD && sent->si_code <= SI_USER)
    kill(program, number);
  if (Mailbox* mailbox = listening_to) protocol::ring(*mailbox);
  errno = interrupted_errno;
}

void handle_signals(bool ignored_too) {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = on_signal;
  for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD}) {
    struct sigaction before{};
    sigaction(number, nullptr, &before);
    if (ignored_too || before.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
}

/// The program inherits the signals that are ignored, so their handlers come after it. Signals wait in between.
void start_program(const Launch& launch, const std::map<std::string, std::string>& added) {
  sigset_t all{};
  sigset_t usual{};
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &usual);
  is_starting = true;
  handle_signals(false);
  try {
    running_program = spawn(launch, added, usual);
  } catch (...) {
    is_starting = false;
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    throw;
  }
  is_starting = false;
  handle_signals(true);
  // A report that cannot be written must fail with an error, so that the others are.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
}

/// Collects every child that has ended, and notes how the program did.
void reap(Outcome& outcome) {
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended != running_program) continue;
    running_program = 0;
    if (WIFSIGNALED(status)) outcome.signal = WTERMSIG(status);
    if (WIFEXITED(status)) outcome.exit_code = WEXITSTATUS(status);
  }
}

std::uint64_t calls_counted(const Counters& counters) {
  std::uint64_t calls = 0;
  for (const Counter& counter : counters.in_use()) calls += counter.count;
  return calls;
}

}  // namespace

Session::Session(const std::string& device) {
  const fs::path libraries = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/plumbline";
  const std::string file = "libplumbline_preload_" + device + ".so";
  if (!fs::exists(libraries / file))
    throw std::runtime_error("the checker's layer is missing: " + (libraries / file).string());

  // LD_PRELOAD cannot hold a path with a space or a colon.
  std::string preload = libraries / file;
  if (preload.find_first_of(" :") != std::string::npos) {
    folder_ = fs::absolute(fs::temp_directory_path() / "plumbline-XXXXXX");
    if (mkdtemp(folder_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot create " + folder_);
    fs::create_directory_symlink(libraries, folder_ + "/lib");
    preload = folder_ + "/lib/" + file;
  }
  environment_["LD_PRELOAD"] = in_front(preload, "LD_PRELOAD");
  environment_["ASAN_OPTIONS"] = in_front(protocol::asan_option, "ASAN_OPTIONS");
  // Under a profiler, the layer starts at the first library call instead.
  if (device == "gpu" && !is_profiled()) environment_["CUDA_INJECTION64_PATH"] = preload;
  environment_[protocol::session_variable] = inbox_.name();
  set("DEVICE", device);
}

Session::~Session() {
  listening_to = nullptr;
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

void Session::set(const std::string& name, const std::string& value) {
  settings_ += name + '=' + value + '\0';
  auto& shared = inbox_.shared().settings;
  if (settings_.size() >= shared.size()) throw std::length_error("the layer's settings do not fit");
  std::ranges::copy(settings_, shared.begin());
}

Outcome Session::run(const Launch& launch, const Listener& on_message) {
  Mailbox& mailbox = inbox_.shared().mailbox;
  const auto strangers = children();  // A shell may have started some before it became this process.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  listening_to = &mailbox;
  start_program(launch, environment_);

  Outcome outcome;
  const auto answer = [&](const Message& message) {
    const Answer given = on_message(message);
    const pid_t program = running_program;
    if (given == Answer::exit && !std::exchange(outcome.cut_short, true) && program != 0 && message.sender != program)
      kill(program, SIGTERM);
    return given;
  };
  std::optional<std::uint64_t> calls;
  Clock::time_point last_call;
  for (std::uint32_t bell = mailbox.bell;; bell = mailbox.bell) {
    inbox_.take(answer);
    reap(outcome);
    if (running_program == 0) {
      if (const std::uint64_t now = calls_counted(counters()); std::exchange(calls, now) != now)
        last_call = Clock::now();
      outcome.left_running = children();
      std::erase_if(outcome.left_running, [&](const auto& child) { return strangers.contains(child.first); });
      const bool gives_up = outcome.cut_short || asked_to_end || Clock::now() - last_call >= launch.patience;
      if (outcome.left_running.empty() || gives_up) break;
    }
    protocol::doze(mailbox.bell, bell);
  }
  inbox_.take(answer);  // One thread may have written while another ended the process.
  inbox_.close();
  return outcome;
}

bool has_gpu() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || *visible == '-')) return false;
  // The second is WSL's.
  return (fs::exists("/dev/nvidiactl") || fs::exists("/dev/dxg")) && dlopen("libcuda.so.1", RTLD_LAZY) != nullptr;
}

void raise_if_signalled(const Outcome& outcome) {
  if (outcome.signal == 0) return;
  std::fflush(nullptr);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(outcome.signal, SIG_DFL);
  std::raise(outcome.signal);
}

}  // namespace plumbline::report
