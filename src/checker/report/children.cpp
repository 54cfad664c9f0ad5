#include "checker/report/children.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace plumbline::report {

std::map<pid_t, std::string> children() {
  std::map<pid_t, std::string> found;
  if (siginfo_t any{}; waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0) return found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    // "NUMBER (NAME) STATE PARENT ...", where the name may hold any character.
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line, '\0');
    const std::size_t open = line.find('(');
    const std::size_t close = line.rfind(')');
    char state = 0;
    pid_t parent = 0;
    if (close != std::string::npos) std::istringstream(line.substr(close + 1)) >> state >> parent;
    if (parent == getpid()) found[std::stoi(line)] = line.substr(open + 1, close - open - 1);
  }
  return found;
}

}  // namespace plumbline::report
