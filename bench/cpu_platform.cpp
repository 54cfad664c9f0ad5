#include "platform.hpp"
#include "random.hpp"
#include "sparse.hpp"

#include <cblas.h>
#include <fmt/core.h>
#include <lapacke.h>
#include <omp.h>
#include <unistd.h>
#include <Eigen/SparseCore>

#include <cstring>
#include <system_error>

namespace plumbline::bench {
namespace {

CBLAS_TRANSPOSE native(Op op) {
  if (op == Op::none) return CblasNoTrans;
  return op == Op::transpose ? CblasTrans : CblasConjTrans;
}

/// OpenBLAS takes complex arrays as arrays of their parts.
template <class T> Real<T>* parts(T* data) { return reinterpret_cast<Real<T>*>(data); }

/// It takes real scalars by value, and complex ones by address.
template <class T> auto scalar(T& value) {
  if constexpr (is_complex<T>) {
    return parts(&value);
  } else {
    return value;
  }
}

template <class I, class T> Run eigen_product(Op op, const SparseArrays<T>& arrays, T* x_data, T* y_data) {
  return [=] {
    using Column = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, 1>>;
    const Eigen::Map<Eigen::SparseMatrix<T, Eigen::RowMajor, I>> a(arrays.rows, arrays.rows, arrays.entries,
                                                                   static_cast<I*>(arrays.offsets),
                                                                   static_cast<I*>(arrays.columns), arrays.values);
    const Column x(x_data, arrays.rows);
    Column y(y_data, arrays.rows);
    if (op == Op::none) y.noalias() = a * x;
    if (op == Op::transpose) y.noalias() = a.transpose() * x;
    if (op == Op::adjoint) y.noalias() = a.adjoint() * x;
  };
}

template <class T> class CpuVendor final : public Vendor<T> {
 public:
  using View = MatrixView<T>;

  void randomize(Real<T>* data, Index count, double deviation) override {
    const double width = deviation * std::sqrt(12.0);
    std::generate_n(data, count, [&] { return (random_.uniform() - 0.5) * width; });
  }

  double norm(const T* data, Index count) override {
    return pick<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2)(count, data, 1);
  }

  void multiply(T alpha, const View& a, const View& b, T beta, const View& c) override {
    pick<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
        CblasColMajor, CblasNoTrans, CblasNoTrans, c.rows(), c.columns(), a.columns(), scalar(alpha), a.data(),
        a.column_stride(), b.data(), b.column_stride(), scalar(beta), c.data(), c.column_stride());
  }

  Run least_squares(const View& a, const View& b) override {
    const auto gels = [=](T* work, Index size) {
      const auto routine = pick<T>(LAPACKE_sgels_work, LAPACKE_dgels_work, LAPACKE_cgels_work, LAPACKE_zgels_work);
      const int info = routine(LAPACK_COL_MAJOR, 'N', a.rows(), a.columns(), b.columns(), a.data(), a.column_stride(),
                               b.data(), b.column_stride(), work, size);
      if (info != 0) throw std::runtime_error(fmt::format("gels returned info = {}", info));
    };
    T size{};
    gels(&size, -1);
    return [gels, work = std::vector<T>(std::lround(std::real(size)))]() mutable { gels(work.data(), work.size()); };
  }

  void solve(const Solve& problem, const View& t, const View& x) override {
    const CBLAS_UPLO triangle = problem.triangle == Triangle::lower ? CblasLower : CblasUpper;
    const CBLAS_DIAG diagonal = problem.diagonal == Diagonal::unit ? CblasUnit : CblasNonUnit;
    if (problem.sides == 1 && problem.side == Side::left)
      return pick<T>(cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv)(
          CblasColMajor, triangle, native(problem.op), diagonal, t.rows(), t.data(), t.column_stride(), x.data(), 1);
    pick<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm)(
        CblasColMajor, problem.side == Side::left ? CblasLeft : CblasRight, triangle, native(problem.op), diagonal,
        x.rows(), x.columns(), scalar(one_), t.data(), t.column_stride(), x.data(), x.column_stride());
  }

  void band_product(Op op, Index rows, Bandwidths band, const View& array, const T* x, T beta, T* y) override {
    pick<T>(cblas_sgbmv, cblas_dgbmv, cblas_cgbmv, cblas_zgbmv)(CblasColMajor, native(op), rows, array.columns(),
                                                                band.lower, band.upper, scalar(one_), array.data(),
                                                                array.column_stride(), x, 1, scalar(beta), y, 1);
  }

  void add(Op op, const View& a, T beta, const View& b, const View& c) override {
    pick<T>(cblas_somatcopy, cblas_domatcopy, cblas_comatcopy, cblas_zomatcopy)(
        CblasColMajor, native(op), a.rows(), a.columns(), scalar(one_), parts(a.data()), a.column_stride(),
        parts(c.data()), c.column_stride());
    if (beta == T{}) return;
    pick<T>(cblas_sgeadd, cblas_dgeadd, cblas_cgeadd, cblas_zgeadd)(CblasColMajor, c.rows(), c.columns(), scalar(beta),
                                                                    parts(b.data()), b.column_stride(), scalar(one_),
                                                                    parts(c.data()), c.column_stride());
  }

  Run transpose_in_place(const View& a) override {
    return [this, a] {
      pick<T>(cblas_simatcopy, cblas_dimatcopy, cblas_cimatcopy, cblas_zimatcopy)(
          CblasColMajor, CblasTrans, a.rows(), a.columns(), scalar(one_), parts(a.data()), a.rows(), a.columns());
    };
  }

  std::vector<Run> sparse_products(Op op, const SparseArrays<T>& a, T* x, T* y) override {
    return {a.wide ? eigen_product<std::int64_t>(op, a, x, y) : eigen_product<std::int32_t>(op, a, x, y)};
  }

 private:
  T one_ = 1;
  Random random_{1};
};

double time_on_host(const Run& run) {
  const double start = omp_get_wtime();
  run();
  return omp_get_wtime() - start;
}

void copy_on_threads(void* target, const void* source, std::size_t bytes) {
#pragma omp parallel
  {
    const std::size_t first = bytes * omp_get_thread_num() / omp_get_num_threads();
    const std::size_t end = bytes * (omp_get_thread_num() + 1) / omp_get_num_threads();
    std::memcpy(static_cast<char*>(target) + first, static_cast<const char*>(source) + first, end - first);
  }
}

}  // namespace

template <class T> Run eigen_sparse_columns(const SparseArrays<T>& a, const MatrixView<T>& x, const MatrixView<T>& y) {
  const auto in_order = [&]<int Layout>(std::integral_constant<int, Layout>) -> Run {
    return [=] {
      using Dense = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Layout>, 0, Eigen::OuterStride<>>;
      const auto map = [](const MatrixView<T>& m) {
        return Dense(m.data(), m.rows(), m.columns(), std::max(m.row_stride(), m.column_stride()));
      };
      const Eigen::Map<Eigen::SparseMatrix<T, Eigen::RowMajor>> matrix(
          a.rows, a.rows, a.entries, static_cast<int*>(a.offsets), static_cast<int*>(a.columns), a.values);
      map(y).noalias() = matrix * map(x);
    };
  };
  return x.row_stride() > 1 ? in_order(std::integral_constant<int, Eigen::RowMajor>{})
                            : in_order(std::integral_constant<int, Eigen::ColMajor>{});
}

PLUMBLINE_FOR_EACH_TYPE(eigen_sparse_columns);

void restart_with_fit_kernels([[maybe_unused]] char** arguments) {
#ifdef __x86_64__
  constexpr const char* choice = "OPENBLAS_CORETYPE";
  const bool fell_back = std::string_view(openblas_get_corename()) == "Prescott" && __builtin_cpu_supports("avx2");
  if (!fell_back || std::getenv(choice) != nullptr) return;
  const char* kernels = __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell";
  fmt::print(stderr, "plumbline-bench: OpenBLAS does not know this processor; setting {}={}\n", choice, kernels);
  setenv(choice, kernels, 1);
  execv("/proc/self/exe", arguments);
  throw std::system_error(errno, std::generic_category(), "cannot start again");
#endif
}

Platform cpu_platform() {
  const std::string_view configuration = openblas_get_config();  // "OpenBLAS 0.3.21", then its options.
  const std::string libraries =
      fmt::format("{} on its {} kernels; Eigen {}.{}; {} threads",
                  configuration.substr(0, configuration.find(' ', configuration.find(' ') + 1)),
                  openblas_get_corename(), EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, omp_get_max_threads());
  Platform platform{Device::cpu(), libraries, time_on_host, copy_on_threads, {}};
  platform.install<CpuVendor>();
  return platform;
}

}  // namespace plumbline::bench
