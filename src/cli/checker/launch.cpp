#include "cli/checker/launch.hpp"

#include <stdexcept>

#include "checker/report/obstacles.hpp"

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

std::optional<std::string> why_unrunnable(const std::string& program, const report::Linkage& linkage,
                                          const std::string& device) {
  if (device == "cpu" && linkage.static_runtime) return report::static_runtime_advice(program);
  return std::nullopt;
}

std::optional<std::string> why_sealed(const report::Linkage& linkage) {
  if (!linkage.dynamic) return "the program is linked statically, so nothing can be loaded into it";
  if (linkage.static_libraries)
    return "cuBLAS, cuSOLVER or cuSPARSE is linked into the program statically; link the shared libraries";
  return std::nullopt;
}

}  // namespace plumbline::cli
