#include "gpu/libraries.hpp"

namespace plumbline::bench {
namespace {

template <class T> class GpuVendor final : public Vendor<T> {
  using View = MatrixView<T>;
  using Native = bench::Native<T>;

 public:
  explicit GpuVendor(Handles handles) : handles_(std::move(handles)) {}

  void randomize(Real<T>* data, Index count, double deviation) override {
    const auto generate = pick<Real<T>>(curandGenerateNormal, curandGenerateNormalDouble);
    check(generate(handles_.random.get(), data, count, 0, deviation));
  }

  double norm(const T* data, Index count) override {
    Real<T> result = 0;
    check(pick<T>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2)(blas(), count, in(data), 1, &result));
    return result;
  }

  void multiply(T alpha, const View& a, const View& b, T beta, const View& c) override {
    check(pick<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm)(
        blas(), CUBLAS_OP_N, CUBLAS_OP_N, c.rows(), c.columns(), a.columns(), Number(alpha), out(a), a.column_stride(),
        out(b), b.column_stride(), Number(beta), out(c), c.column_stride()));
  }

  /// geqrf, ormqr and trsm.
  Run least_squares(const View& a, const View& b) override {
    const Index m = a.rows();
    const Index n = a.columns();
    const cublasOperation_t adjoint = is_complex<T> ? CUBLAS_OP_C : CUBLAS_OP_T;
    const View tau = Matrix<T>(a.device(), n, 1).view();
    int factor_size = 0;
    int apply_size = 0;
    check(pick<T>(cusolverDnSgeqrf_bufferSize, cusolverDnDgeqrf_bufferSize, cusolverDnCgeqrf_bufferSize,
                  cusolverDnZgeqrf_bufferSize)(solver(), m, n, out(a), a.column_stride(), &factor_size));
    check(pick<T>(cusolverDnSormqr_bufferSize, cusolverDnDormqr_bufferSize, cusolverDnCunmqr_bufferSize,
                  cusolverDnZunmqr_bufferSize)(solver(), CUBLAS_SIDE_LEFT, adjoint, m, b.columns(), n, out(a),
                                               a.column_stride(), out(tau), out(b), b.column_stride(), &apply_size));
    const int size = std::max(factor_size, apply_size);
    const View work = Matrix<T>::uninitialized(a.device(), size, 1).view();
    return [=, this] {
      check(pick<T>(cusolverDnSgeqrf, cusolverDnDgeqrf, cusolverDnCgeqrf, cusolverDnZgeqrf)(
          solver(), m, n, out(a), a.column_stride(), out(tau), out(work), size, info()));
      check(pick<T>(cusolverDnSormqr, cusolverDnDormqr, cusolverDnCunmqr, cusolverDnZunmqr)(
          solver(), CUBLAS_SIDE_LEFT, adjoint, m, b.columns(), n, out(a), a.column_stride(), out(tau), out(b),
          b.column_stride(), out(work), size, info()));
      solve({n, b.columns(), Triangle::upper}, a.block(0, 0, n, n), b.block(0, 0, n, b.columns()));
    };
  }

  std::map<std::string, Run> other_least_squares(const View& a, const View& b) override {
    if constexpr (std::is_same_v<T, double>) {
      return {{"ddgels", gels(cusolverDnDDgels_bufferSize, cusolverDnDDgels, a, b)},
              {"dsgels", gels(cusolverDnDSgels_bufferSize, cusolverDnDSgels, a, b)}};
    }
    return {};
  }

  void solve(const Solve& problem, const View& t, const View& x) override {
    const auto triangle = problem.triangle == Triangle::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const auto diagonal = problem.diagonal == Diagonal::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    if (problem.sides == 1 && problem.side == Side::left)
      return check(pick<T>(cublasStrsv, cublasDtrsv, cublasCtrsv, cublasZtrsv)(
          blas(), triangle, native(problem.op), diagonal, t.rows(), out(t), t.column_stride(), out(x), 1));
    check(pick<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm)(
        blas(), problem.side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, triangle, native(problem.op),
        diagonal, x.rows(), x.columns(), Number(1), out(t), t.column_stride(), out(x), x.column_stride()));
  }

  void band_product(Op op, Index rows, Bandwidths band, const View& array, const T* x, T beta, T* y) override {
    check(pick<T>(cublasSgbmv, cublasDgbmv, cublasCgbmv, cublasZgbmv)(
        blas(), native(op), rows, array.columns(), band.lower, band.upper, Number(1), out(array), array.column_stride(),
        in(x), 1, Number(beta), reinterpret_cast<Native*>(y), 1));
  }

  void add(Op op, const View& a, T beta, const View& b, const View& c) override {
    check(pick<T>(cublasSgeam, cublasDgeam, cublasCgeam, cublasZgeam)(
        blas(), native(op), CUBLAS_OP_N, c.rows(), c.columns(), Number(1), out(a), a.column_stride(), Number(beta),
        out(b), b.column_stride(), out(c), c.column_stride()));
  }

  std::vector<Run> sparse_products(Op op, const SparseArrays<T>& a, T* x, T* y) override {
    if (op != Op::none) {
      const bool conjugate = op == Op::adjoint && is_complex<T>;
      return {sparse_product(conjugate ? CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE : CUSPARSE_OPERATION_TRANSPOSE,
                             CUSPARSE_SPMV_CSR_ALG1, a, x, y)};
    }
    return {sparse_product(CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_SPMV_CSR_ALG1, a, x, y),
            sparse_product(CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_SPMV_CSR_ALG2, a, x, y)};
  }

 private:
  /// A scalar at an address, aligned as CUDA's type is.
  struct Number {
    explicit Number(T number) : value(number) {}
    operator const Native*() const { return in(&value); }

    alignas(Native) T value;
  };

  static const Native* in(const T* data) { return reinterpret_cast<const Native*>(data); }
  static Native* out(const View& a) { return reinterpret_cast<Native*>(a.data()); }
  [[nodiscard]] cublasHandle_t blas() const { return handles_.blas.get(); }
  [[nodiscard]] cusolverDnHandle_t solver() const { return handles_.solver.get(); }
  [[nodiscard]] int* info() const { return static_cast<int*>(info_.get()); }

  template <class Query, class Routine> Run gels(Query query, Routine routine, const View& a, const View& b) {
    const View x = Matrix<T>(a.device(), a.columns(), b.columns()).view();
    const auto call = [=, this](auto function, auto... rest) {
      check(function(solver(), a.rows(), a.columns(), b.columns(), a.data(), a.column_stride(), b.data(),
                     b.column_stride(), x.data(), x.rows(), rest...));
    };
    std::size_t bytes = 0;
    call(query, nullptr, &bytes);
    return [=, this, work = workspace(bytes)] {
      int iterations = 0;
      call(routine, work.get(), bytes, &iterations, info());
    };
  }

  Run sparse_product(cusparseOperation_t op, cusparseSpMVAlg_t algorithm, const SparseArrays<T>& a, T* x, T* y) {
    const cudaDataType type = pick<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
    const cusparseIndexType_t width = a.wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
    const auto matrix = make(cusparseCreateCsr, cusparseDestroySpMat, a.rows, a.rows, a.entries, a.offsets, a.columns,
                             a.values, width, width, CUSPARSE_INDEX_BASE_ZERO, type);
    const auto factor = make(cusparseCreateDnVec, cusparseDestroyDnVec, a.rows, x, type);
    const auto product = make(cusparseCreateDnVec, cusparseDestroyDnVec, a.rows, y, type);
    const auto call = [=, this](auto function, auto last) {
      check(function(handles_.sparse.get(), op, Number(1), matrix.get(), factor.get(), Number(0), product.get(), type,
                     algorithm, last));
    };
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    const std::shared_ptr<void> work = workspace(bytes);
#if CUSPARSE_VERSION >= 12300  // From CUDA 12.4 on.
    call(cusparseSpMV_preprocess, work.get());
#endif
    return [call, work] { call(cusparseSpMV, work.get()); };
  }

  Handles handles_;
  std::shared_ptr<void> info_ = workspace(sizeof(int));
};

}  // namespace

Platform gpu_platform(Device device) {
  Stream stream = device.stream();
  const auto event = [] { return make(cudaEventCreateWithFlags, cudaEventDestroy, cudaEventDefault); };
  const auto time = [stream, start = event(), stop = event()](const Run& run) {
    check(cudaStreamSynchronize(stream));
    check(cudaEventRecord(start.get(), stream));
    run();
    check(cudaEventRecord(stop.get(), stream));
    check(cudaEventSynchronize(stop.get()));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
    return milliseconds / 1e3;
  };
  const auto copy = [stream](void* target, const void* source, std::size_t bytes) {
    check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream));
  };
  int version = 0;
  check(cudaRuntimeGetVersion(&version));
  Platform platform{device, fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10), time, copy, {}};
  platform.pinned = [](std::size_t bytes) {
    return make<void, cudaError_t, std::size_t>(cudaMallocHost, cudaFreeHost, bytes);
  };
  platform.handles = std::make_shared<Handles>(stream);
  platform.install<GpuVendor>(*platform.handles);
  return platform;
}

}  // namespace plumbline::bench
