#include "report/session.hpp"

#include <dlfcn.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <system_error>

#include "report/descriptor.hpp"

namespace plumbline::report {
namespace {

namespace fs = std::filesystem;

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

pid_t spawn(const std::vector<std::string>& program, const std::map<std::string, std::string>& added) {
  for (const auto& [name, value] : added) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  arguments.reserve(program.size() + 1);
  for (const std::string& word : program) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the program's exit status is lost.
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + program.front());
  unsetenv("DEBUGINFOD_URLS");  // With it, libdw would stall the program while it searched the network.
  return child;
}

std::atomic<pid_t> running_program = 0;

void forward_signals_to(pid_t child) {
  running_program = child;
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int number, siginfo_t* sent, void*) {
    // A terminal's signals reach the program by themselves.
    if (const pid_t program = running_program; program != 0 && sent->si_code <= SI_USER) kill(program, number);
  };
  for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM})
    sigaction(number, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

}  // namespace

Session::Session(const std::string& device) {
  const fs::path libraries = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/plumbline";
  const std::string file = "libplumbline_preload_" + device + ".so";
  if (!fs::exists(libraries / file))
    throw std::runtime_error("the checker's layer is missing: " + (libraries / file).string());
  folder_ = fs::absolute(fs::temp_directory_path() / "plumbline-XXXXXX");
  if (mkdtemp(folder_.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot create " + folder_);
  counters_ = &map_counters(folder_, true);

  // LD_PRELOAD cannot hold a path with a space or a colon.
  std::string preload = libraries / file;
  if (preload.find_first_of(" :") != std::string::npos) {
    fs::create_directory_symlink(libraries, folder_ + "/lib");
    preload = folder_ + "/lib/" + file;
  }
  environment_["LD_PRELOAD"] = in_front(preload, "LD_PRELOAD");
  environment_["ASAN_OPTIONS"] = in_front("verify_asan_link_order=0", "ASAN_OPTIONS");
  // Under a profiler, the layer starts at the first library call instead.
  if (device == "gpu" && !is_profiled()) environment_["CUDA_INJECTION64_PATH"] = preload;
  set("SESSION", folder_);
  set("DEVICE", device);
}

Session::~Session() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

Outcome Session::run(const std::vector<std::string>& program, const std::function<Answer(const Message&)>& on_message) {
  const Descriptor listener(listen(folder_));
  const pid_t child = spawn(program, environment_);
  forward_signals_to(child);
  const Descriptor ended(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));

  Outcome outcome;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    std::array<pollfd, 2> sources{{{listener.get(), POLLIN, 0}, {ended.get(), POLLIN, 0}}};
    poll(sources.data(), sources.size(), ended.get() >= 0 ? -1 : 20);  // Some sandboxes have no pidfd.
    const Descriptor connection(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    const auto message = connection.get() >= 0 ? receive(connection.get()) : std::nullopt;
    if (!message) continue;
    const Answer answer = on_message(*message);
    ::send(connection.get(), &answer, 1, MSG_NOSIGNAL);
    if (answer != Answer::exit) continue;
    ucred sender{};
    socklen_t size = sizeof sender;
    getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &sender, &size);
    if (!std::exchange(outcome.cut_short, true) && sender.pid != child) kill(child, SIGTERM);
  }
  running_program = 0;
  if (WIFSIGNALED(status)) outcome.signal = WTERMSIG(status);
  if (WIFEXITED(status)) outcome.exit_code = WEXITSTATUS(status);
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
