// What differs between the CPU and the GPU: the clock, random numbers, and the vendor's routines.
#pragma once

#include "problem.hpp"

#include <functional>
#include <map>
#include <memory>
#include <tuple>

namespace plumbline::bench {

/// Queues one run. It owns the workspace that it needs.
using Run = std::function<void()>;

template <class T> using Real = decltype(std::abs(T{}));
template <class T> inline constexpr bool is_complex = !std::is_floating_point_v<T>;

/// The one of the s, d, c and z things that serves T.
template <class T, class... Choices> constexpr auto pick(Choices... choices) {
  return std::get<2 * is_complex<T> + std::is_same_v<Real<T>, double>>(std::tuple(choices...));
}

/// A square CSR matrix in the device's memory.
template <class T> struct SparseArrays {
  Index rows;
  Index entries;
  bool wide;
  void* offsets;
  void* columns;
  T* values;
};

/// Matrices are column-major, and vectors contiguous.
template <class T> class Vendor {
 public:
  using View = MatrixView<T>;

  Vendor() = default;
  Vendor(const Vendor&) = delete;
  Vendor& operator=(const Vendor&) = delete;
  virtual ~Vendor() = default;

  /// Independent numbers of mean 0 and this deviation. The count is even.
  virtual void randomize(Real<T>* data, Index count, double deviation) = 0;
  /// Waits.
  virtual double norm(const T* data, Index count) = 0;
  /// c = alpha a b + beta c.
  virtual void multiply(T alpha, const View& a, const View& b, T beta, const View& c) = 0;

  /// Overwrites both, and leaves the solution in the first rows of b.
  virtual Run least_squares(const View& a, const View& b) = 0;
  /// Slower routines that users know, by name. They may overwrite a and b.
  virtual std::map<std::string, Run> other_least_squares(const View&, const View&) { return {}; }
  /// In place.
  virtual void solve(const Solve& problem, const View& t, const View& x) = 0;
  /// y = op(A) x + beta y, where `array` is LAPACK's band array of a matrix with this many rows.
  virtual void band_product(Op op, Index rows, Bandwidths band, const View& array, const T* x, T beta, T* y) = 0;
  /// c = op(a) + beta b.
  virtual void add(Op op, const View& a, T beta, const View& b, const View& c) = 0;
  /// Empty if the vendor has no such routine.
  virtual Run transpose_in_place(const View&) { return {}; }
  /// y = op(A) x by each of the vendor's algorithms, ready to run.
  virtual std::vector<Run> sparse_products(Op op, const SparseArrays<T>& a, T* x, T* y) = 0;
};

/// Of NVIDIA's libraries.
struct Handles;

struct Platform {
  template <class... T> using Table = std::tuple<std::unique_ptr<Vendor<T>>...>;

  Device device;
  std::string libraries;  ///< The vendor's, with versions.
  /// The seconds that one run takes, started on an idle device.
  std::function<double(const Run&)> time;
  /// The fastest plain copy to the device's memory, from there or from pinned memory.
  std::function<void(void* target, const void* source, std::size_t bytes)> copy;
  Table<float, double, std::complex<float>, std::complex<double>> vendors;
  /// Host memory that a GPU copies at full speed. Empty for the CPU.
  std::function<std::shared_ptr<void>(std::size_t bytes)> pinned{};
  /// Null for the CPU.
  std::shared_ptr<Handles> handles{};

  template <class T> [[nodiscard]] Vendor<T>& vendor() const { return *std::get<std::unique_ptr<Vendor<T>>>(vendors); }

  template <template <class> class Implementation, class... Arguments> void install(const Arguments&... arguments) {
    std::apply(
        [&]<class... T>(std::unique_ptr<Vendor<T>>&... slots) {
          ((slots = std::make_unique<Implementation<T>>(arguments...)), ...);
        },
        vendors);
  }
};

/// OpenBLAS takes a processor that is newer than itself for a Pentium 4, and chooses its kernels while it is loaded. If
/// it has, and the user has made no choice, this starts the program again with kernels that fit.
void restart_with_fit_kernels(char** arguments);
/// OpenBLAS, LAPACKE and Eigen.
Platform cpu_platform();
/// cuBLAS, cuSOLVER and cuSPARSE, on the device's stream.
Platform gpu_platform(Device device);

}  // namespace plumbline::bench
