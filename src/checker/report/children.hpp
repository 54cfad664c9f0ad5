// This process's children, among which are the orphans that it has adopted.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>

namespace plumbline::report {

/// Each one's number and name.
std::map<pid_t, std::string> children();

/// 0 if there is no such process.
pid_t parent_of(pid_t process);

}  // namespace plumbline::report
