// This process's children, among which are the orphans that it has adopted.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>

namespace plumbline::report {

/// Each one's number and name.
std::map<pid_t, std::string> children();

}  // namespace plumbline::report
