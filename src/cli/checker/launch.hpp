// What the commands that start a program share.
#pragma once

#include "checker/report/linkage.hpp"
#include "cli/command.hpp"

namespace plumbline::cli {

Option device_option(std::string& device);
/// "gpu" or "cpu", for the value of --device.
std::string choose_device(const std::string& asked);
/// Why the device cannot run the program, if its linkage is a reason.
std::optional<std::string> why_unrunnable(const std::string& program, const report::Linkage& linkage,
                                          const std::string& device);
/// Why the layer sees none of the program's calls, if its linkage is the reason.
std::optional<std::string> why_sealed(const report::Linkage& linkage);

}  // namespace plumbline::cli
