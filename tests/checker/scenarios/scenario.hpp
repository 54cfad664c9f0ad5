// Small programs with their expected reports, which rules_test.py reads from the source.
//
//   FAULT(name, "rule", "routine", "words of the report") { ... }  has one finding, on the line marked "<- here", when
//                                                                  `faulty`, and none otherwise.
//   LEGAL(name) { ... }                                            looks suspicious, and has none.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <cmath>
#include <vector>

bool add_scenario(const char* name, void (*run)(bool faulty)) noexcept;

// NOLINTBEGIN(misc-use-anonymous-namespace): the body that follows the macro is outside any namespace.
#define LEGAL(name)                                           \
  static void name(bool faulty);                              \
  static const bool name##_added = add_scenario(#name, name); \
  static void name([[maybe_unused]] bool faulty)
// NOLINTEND(misc-use-anonymous-namespace)
#define FAULT(name, rule, routine, words) LEGAL(name)

using Doubles = std::vector<double>;
using Ints = std::vector<int>;

inline constexpr double one = 1;
inline constexpr double zero = 0;
inline constexpr auto real = CUDA_R_64F;
constexpr auto N = CUBLAS_OP_N;
inline constexpr auto T = CUBLAS_OP_T;
inline constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
inline constexpr auto upper = CUBLAS_FILL_MODE_UPPER;
inline constexpr auto non_unit = CUBLAS_DIAG_NON_UNIT;
inline constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

extern cublasHandle_t blas;
extern cusolverDnHandle_t solver;
extern cusparseHandle_t sparse;

template <class Value = double> Value* allocate(std::size_t count) {
  Value* array = nullptr;
  cudaMalloc(&array, count * sizeof(Value));
  return array;
}

template <class Value> Value* upload(const std::vector<Value>& values) {
  auto* array = allocate<Value>(values.size());
  cudaMemcpy(static_cast<void*>(array), static_cast<const void*>(values.data()), values.size() * sizeof(Value),
             cudaMemcpyHostToDevice);
  return array;
}

template <class Value> Value first_of(const Value* array) {
  Value value{};
  cudaMemcpy(&value, array, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

/// Ends the scenario with an error unless the two agree.
void expect_near(double actual, double expected);

/// Between 0.1 and 1.
Doubles random_values(std::size_t count);
inline double* random_array(std::size_t count) { return upload(random_values(count)); }
/// Symmetric, with `diagonal` on its diagonal.
Doubles symmetric(int n, double diagonal);

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking);
cudaEvent_t record(cudaStream_t stream);

/// Factor with a workspace of the right size.
void potrf(cublasFillMode_t fill, int n, double* a, int* info);
void getrf(int n, double* a, int* pivots, int* info);

cusparseSpMatDescr_t csr(int n, const Ints& offsets, const Ints& columns, double* values,
                         cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO);
cusparseDnVecDescr_t dense(int n, double* values);
