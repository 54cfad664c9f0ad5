#include "checker/layer/libraries.hpp"

#include <cublasLt.h>
#include <cusolverDn.h>
#include <fmt/core.h>

#include <array>
#include <bit>

#include "checker/devices/gpu/prober.hpp"

namespace plumbline::layer {
namespace {

using contracts::Call;
using contracts::Library;

class Loaded : public explain::Libraries {
 public:
  explain::Settings settings(const Call& call) override {
    explain::Settings found;
    const Arguments& arguments = call.arguments;
    if (const Index operation = arguments.value("computeDesc"); operation != 0) {
      int type = -1;
      std::size_t written = 0;
      VENDOR(cublasLtMatmulDescGetAttribute)(reinterpret_cast<cublasLtMatmulDesc_t>(operation),
                                             CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, &type, sizeof type, &written);
      found.compute_type = type;
    } else if (call.routine().library == Library::cublas && arguments.value("handle") != 0) {
      cublasMath_t mode{};
      VENDOR(cublasGetMathMode)(reinterpret_cast<cublasHandle_t>(arguments.value("handle")), &mode);
      found.math_mode = mode;
    }
    const std::scoped_lock lock(mutex_);
    if (const auto set = tolerances_.find(arguments.value("params")); set != tolerances_.end())
      found.tolerance = set->second;
    return found;
  }

  std::string version(const Call& call) override {
    if (!setup.on_gpu) return "the CPU device";
    constexpr std::array<std::array<const char*, 2>, 3> libraries{
        {{"cuBLAS", "cublasGetProperty"}, {"cuSOLVER", "cusolverGetProperty"}, {"cuSPARSE", "cusparseGetProperty"}}};
    auto [name, function] = libraries[static_cast<std::size_t>(call.routine().library)];
    if (call.routine().name.starts_with("cublasLt"))
      std::tie(name, function) = std::pair{"cuBLASLt", "cublasLtGetProperty"};
    const auto get = reinterpret_cast<int (*)(libraryPropertyType, int*)>(setup.find_real(function));
    if (get == nullptr) return name;
    const auto property = [&](libraryPropertyType which) {
      int value = 0;
      get(which, &value);
      return value;
    };
    return fmt::format("{} {}.{}.{}", name, property(MAJOR_VERSION), property(MINOR_VERSION), property(PATCH_LEVEL));
  }

  explain::Gpu* gpu() override { return setup.on_gpu ? gpu::prober() : nullptr; }

  void set_tolerance(Index parameters, double tolerance) {
    const std::scoped_lock lock(mutex_);
    tolerances_.erase(parameters);
    if (tolerance > 0) tolerances_[parameters] = tolerance;
  }

 private:
  std::mutex mutex_;
  std::map<Index, double> tolerances_;
};

Loaded& loaded() {
  static Loaded& only = *new Loaded;
  return only;
}

}  // namespace

explain::Libraries& loaded_libraries() { return loaded(); }

Observer find_tolerance_observer(std::string_view name) {
  if (name.ends_with("jSetTolerance") || name == "cusolverDnIRSParamsSetTol")
    return [](const Frame& frame) { loaded().set_tolerance(word(frame, 0), std::bit_cast<double>(frame.floats[0])); };
  if (name == "cusolverDnDestroySyevjInfo" || name == "cusolverDnDestroyGesvdjInfo" ||
      name == "cusolverDnIRSParamsDestroy")
    return [](const Frame& frame) { loaded().set_tolerance(word(frame, 0), 0); };
  return nullptr;
}

}  // namespace plumbline::layer
