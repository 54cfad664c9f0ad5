#include "library/cuda/blas.hpp"

#include "library/backend/elementwise.hpp"
#include "library/backend/product.hpp"
#include "library/cuda/grid.hpp"
#include "library/cuda/least_squares/tuning.hpp"
#include "library/cuda/shared_library.hpp"
#include "library/cuda/tuning.hpp"

#include <cublas_v2.h>
#include <fmt/core.h>

namespace plumbline::backend::cuda {
namespace {

const SharedLibrary& cublas() {
  static const SharedLibrary library(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR));
  return library;
}

void check_blas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::out_of_memory : ErrorCode::device_failure,
              fmt::format("cuBLAS failed: {}", PLUMBLINE_FIND(cublas(), cublasGetStatusString)(status)));
}

/// The sole use of a GPU's cuBLAS handle, on a context's stream.
class Session {
 public:
  explicit Session(Context& context)
      : current_(context.gpu_index()), workspace_(context, tuning::memory::cublas_workspace_bytes), lock_(mutex()) {
    static auto* const set_stream = PLUMBLINE_FIND(cublas(), cublasSetStream_v2);
    static auto* const set_workspace = PLUMBLINE_FIND(cublas(), cublasSetWorkspace_v2);
    // Never destroyed: one from before a reset cannot be, and the others live as long as the contexts do.
    static auto* const handles = new std::map<std::pair<int, std::uint64_t>, cublasHandle_t>;
    cublasHandle_t& kept = (*handles)[{context.gpu_index(), context.generation()}];
    if (!kept) {
      const OutsideCapture outside;
      check_blas(PLUMBLINE_FIND(cublas(), cublasCreate_v2)(&kept));
    }
    handle_ = kept;
    check_blas(set_stream(handle_, context.stream()));
    check_blas(set_workspace(handle_, workspace_.data(), workspace_.size()));
  }

  [[nodiscard]] cublasHandle_t handle() const { return handle_; }

 private:
  static std::mutex& mutex() {
    static std::mutex one;
    return one;
  }

  CurrentGpu current_;
  Buffer<std::byte> workspace_;
  std::scoped_lock<std::mutex> lock_;
  cublasHandle_t handle_ = nullptr;
};

template <class T> auto* vendor(T* pointer) {
  if constexpr (is_complex<T>) {
    using Type = std::conditional_t<sizeof(T) == sizeof(cuComplex), cuComplex, cuDoubleComplex>;
    return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Type, Type>*>(pointer);
  } else {
    return pointer;
  }
}

auto* find_gemm(float) { return PLUMBLINE_FIND(cublas(), cublasSgemm_v2_64); }
auto* find_gemm(double) { return PLUMBLINE_FIND(cublas(), cublasDgemm_v2_64); }
auto* find_gemm(std::complex<float>) { return PLUMBLINE_FIND(cublas(), cublasCgemm_v2_64); }
auto* find_gemm(std::complex<double>) { return PLUMBLINE_FIND(cublas(), cublasZgemm_v2_64); }
auto* find_herk(double) { return PLUMBLINE_FIND(cublas(), cublasDsyrk_v2_64); }
auto* find_herk(std::complex<double>) { return PLUMBLINE_FIND(cublas(), cublasZherk_v2_64); }

/// A regular operand in BLAS's terms. BLAS cannot conjugate without transposing, so that case is copied.
template <class T> struct Factor {
  Factor(Context& context, In<T> a) : stored(a) {
    if (a.conjugated && !a.row_major()) {
      copy = Temporary<T>(context, a.rows, a.columns);
      assign<T>(context, copy, a);
      stored = copy;
    } else if (a.conjugated || !a.column_major()) {
      stored = a.transposed();
      operation = a.conjugated ? CUBLAS_OP_C : CUBLAS_OP_T;
    }
  }

  In<T> stored;
  cublasOperation_t operation = CUBLAS_OP_N;
  Temporary<T> copy;
};

}  // namespace

template <class T> void multiply(Context& context, T alpha, In<T> a, In<T> b, T beta, Out<T> c) {
  if (!c.column_major()) return multiply<T>(context, alpha, b.transposed(), a.transposed(), beta, c.transposed());
  static auto* const gemm = find_gemm(T{});
  const Factor<T> left(context, a);
  const Factor<T> right(context, b);
  // cuBLAS's complex types are aligned to their size.
  alignas(sizeof(T)) const T scalars[] = {alpha, beta};
  const Session session(context);
  check_blas(gemm(session.handle(), left.operation, right.operation, c.rows, c.columns, a.columns, vendor(&scalars[0]),
                  vendor(left.stored.data), left.stored.leading_dimension(), vendor(right.stored.data),
                  right.stored.leading_dimension(), vendor(&scalars[1]), vendor(c.data), c.leading_dimension()));
}

template <class T> void hermitian_product(Context& context, double alpha, In<T> a, double beta, Out<T> c) {
  const bool by_columns = a.column_major() && !a.conjugated;
  const bool by_rows = a.row_major() && (a.conjugated || !is_complex<T>);
  if (a.columns < tuning::gram::least_herk_columns || !(by_columns || by_rows))
    return multiply<T>(context, alpha, a.adjoint(), a, beta, c);
  static auto* const herk = find_herk(T{});
  const cublasOperation_t adjoint = is_complex<T> ? CUBLAS_OP_C : CUBLAS_OP_T;
  const Session session(context);
  check_blas(herk(session.handle(), CUBLAS_FILL_MODE_UPPER, by_columns ? adjoint : CUBLAS_OP_N, a.columns, a.rows,
                  &alpha, vendor(a.data), (by_columns ? a : a.transposed()).leading_dimension(), &beta, vendor(c.data),
                  c.leading_dimension()));
}

PLUMBLINE_PROVIDE(cuda, multiply);
#define PLUMBLINE_INSTANTIATE_WIDE(T) template void hermitian_product(Context&, double, In<T>, double, Out<T>);
PLUMBLINE_FOR_EACH_WIDE(PLUMBLINE_INSTANTIATE_WIDE)

}  // namespace plumbline::backend::cuda
