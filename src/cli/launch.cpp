#include "cli/launch.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "report/session.hpp"

namespace plumbline::cli {

Option device_option(std::string& device) {
  return {
      "--device", &device, "Where the program runs; auto takes the GPU if there is one", "", {"auto", "gpu", "cpu"}};
}

std::string choose_device(const std::string& asked) {
  if (asked == "cpu") return asked;
  if (report::has_gpu()) return "gpu";
  if (asked == "gpu") throw std::runtime_error("no GPU with a driver is visible here; --device cpu needs none");
  return "cpu";
}

report::Linkage runnable_linkage(const std::string& program, const std::string& device) {
  const report::Linkage linkage = report::linkage_of(program);
  if (device == "cpu" && linkage.static_runtime)
    throw std::runtime_error(
        fmt::format("{} has the CUDA runtime linked in statically, which the CPU device cannot "
                    "replace; link it with 'nvcc -cudart shared', or run it on a GPU",
                    program));
  return linkage;
}

std::optional<std::string> why_sealed(const report::Linkage& linkage) {
  if (!linkage.dynamic) return "the program is linked statically, so nothing can be loaded into it";
  if (linkage.static_libraries)
    return "cuBLAS, cuSOLVER or cuSPARSE is linked into the program statically; link the shared libraries";
  return std::nullopt;
}

}  // namespace plumbline::cli
