// NVIDIA's libraries, known by the names of their files. The preloaded library uses this too.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace plumbline::protocol {

/// "libcufft" for "/opt/lib/libcufft.so.12", and for the "libcufft-1a2b3c.so.12" of a Python wheel.
constexpr std::string_view library_stem(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  path.remove_suffix(path.size() - std::min(path.find_first_of(".-"), path.size()));
  return path;
}

struct Vendor {
  /// What the CPU device does about the library.
  enum class OnCpu : std::uint8_t {
    stands_in,  ///< For those of its functions that need a GPU.
    cannot_run,
  };

  std::string_view stem;  ///< A final * matches the rest.
  std::string_view name;
  OnCpu on_cpu = OnCpu::cannot_run;
};

inline constexpr auto nvidia_libraries = std::to_array<Vendor>({
    {"libcudart", "the CUDA runtime", Vendor::OnCpu::stands_in},
    {"libcublas", "cuBLAS", Vendor::OnCpu::stands_in},
    {"libcublasLt", "cuBLASLt", Vendor::OnCpu::stands_in},
    {"libcusolver", "cuSOLVER", Vendor::OnCpu::stands_in},
    {"libcusparse", "cuSPARSE", Vendor::OnCpu::stands_in},
    {"libcurand", "cuRAND", Vendor::OnCpu::stands_in},
    {"libcublasmp", "cuBLASMp"},
    {"libcudensitymat", "cuDensityMat"},
    {"libcudnn", "cuDNN"},
    {"libcudnn_adv*", "cuDNN"},
    {"libcudnn_cnn*", "cuDNN"},
    {"libcudnn_engines_*", "cuDNN"},
    {"libcudnn_graph", "cuDNN"},
    {"libcudnn_heuristic", "cuDNN"},
    {"libcudnn_ops*", "cuDNN"},
    {"libcudss", "cuDSS"},
    {"libcufft", "cuFFT"},
    {"libcufftMp", "cuFFTMp"},
    {"libcusolverMg", "cuSOLVERMg"},
    {"libcusolverMp", "cuSOLVERMp"},
    {"libcusparseLt", "cuSPARSELt"},
    {"libcustatevec", "cuStateVec"},
    {"libcutensor", "cuTENSOR"},
    {"libcutensorMg", "cuTENSORMg"},
    {"libcutensornet", "cuTensorNet"},
    {"libnccl", "NCCL"},
    {"libnppc", "NPP"},
    {"libnppi*", "NPP"},
    {"libnpps", "NPP"},
    {"libnvblas", "NVBLAS"},
    {"libnvinfer", "TensorRT"},
    {"libnvinfer_plugin", "TensorRT"},
    {"libnvjpeg", "nvJPEG"},
});

/// Null for any other file.
constexpr const Vendor* find_vendor(std::string_view path) {
  const std::string_view stem = library_stem(path);
  const auto* found = std::ranges::find_if(nvidia_libraries, [&](const Vendor& vendor) {
    return vendor.stem.ends_with('*') ? stem.starts_with({vendor.stem.data(), vendor.stem.size() - 1})
                                      : stem == vendor.stem;
  });
  return found != nvidia_libraries.end() ? found : nullptr;
}

/// The stems of the two libraries that come with the GPU's driver. That of libnvidia-ml ends at its hyphen.
inline constexpr std::string_view driver_library = "libcuda";
inline constexpr std::string_view management_library = "libnvidia";

}  // namespace plumbline::protocol
