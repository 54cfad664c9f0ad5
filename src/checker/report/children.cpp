#include "checker/report/children.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace plumbline::report {
namespace {

struct Status {
  pid_t number = 0;
  std::string name{};
  pid_t parent = 0;
};

Status status_in(const std::filesystem::path& folder) {
  // "NUMBER (NAME) STATE PARENT ...", where the name may hold any character.
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line, '\0');
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(')');
  if (close == std::string::npos) return {};
  Status status{.name = line.substr(open + 1, close - open - 1)};
  char state = 0;
  std::istringstream(line) >> status.number;
  std::istringstream(line.substr(close + 1)) >> state >> status.parent;
  return status;
}

}  // namespace

pid_t parent_of(pid_t process) { return status_in("/proc/" + std::to_string(process)).parent; }

std::map<pid_t, std::string> children() {
  std::map<pid_t, std::string> found;
  if (siginfo_t any{}; waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0) return found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const Status status = status_in(entry.path());
    if (status.parent == getpid()) found[status.number] = status.name;
  }
  return found;
}

}  // namespace plumbline::report
