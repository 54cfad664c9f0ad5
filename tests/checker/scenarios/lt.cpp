// The buffers behind cuBLASLt's epilogues.
#include <cublasLt.h>
#include <sys/mman.h>

#include <array>
#include <cstdint>

#include "scenario.hpp"

namespace {

constexpr int lt_rows = 16;
constexpr int lt_columns = 32;
constexpr float lt_unit = 1;
constexpr float lt_none = 0;

using Halves = std::vector<short>;

/// D = A B, in halves.
struct Matmul {
  explicit Matmul(cublasLtEpilogue_t epilogue) {
    cublasLtCreate(&lt);
    cublasLtMatmulDescCreate(&what, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatrixLayoutCreate(&square, CUDA_R_16F, lt_rows, lt_rows, lt_rows);
    cublasLtMatrixLayoutCreate(&wide, CUDA_R_16F, lt_rows, lt_columns, lt_rows);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
  }

  template <class Value> void set(cublasLtMatmulDescAttributes_t which, Value value) const {
    cublasLtMatmulDescSetAttribute(what, which, static_cast<const void*>(&value), sizeof value);
  }

  cublasLtHandle_t lt = nullptr;
  cublasLtMatmulDesc_t what = nullptr;
  cublasLtMatrixLayout_t square = nullptr;
  cublasLtMatrixLayout_t wide = nullptr;
  short* a = upload(Halves(lt_rows * lt_columns));
  short* d = allocate<short>(lt_rows * lt_columns);
};

#define MATMUL(p, algorithm)                                                                                       \
  cublasLtMatmul((p).lt, (p).what, &lt_unit, (p).a, (p).square, (p).a, (p).wide, &lt_none, (p).d, (p).wide, (p).d, \
                 (p).wide, algorithm, nullptr, 0, nullptr)

}  // namespace

FAULT(gradient_of_the_other_side, "out-of-bounds", "cublasLtMatmul", "past the end of bias") {
  const Matmul p(CUBLASLT_EPILOGUE_BGRADB);
  p.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, allocate<short>(faulty ? lt_rows : lt_columns));
  MATMUL(p, nullptr);  // <- here
}

FAULT(mask_without_its_padding, "out-of-bounds", "cublasLtMatmul", "past the end of aux") {
  constexpr std::int64_t bits = 128;
  const Matmul p(CUBLASLT_EPILOGUE_RELU_AUX);
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, bits);
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, allocate<char>((faulty ? lt_rows : bits) / 8 * lt_columns));
  MATMUL(p, nullptr);  // <- here
}

FAULT(mask_without_a_leading_dimension, "invalid-argument", "cublasLtMatmul", "pass aux.ld = 128") {
  const Matmul p(CUBLASLT_EPILOGUE_RELU_AUX);
  if (!faulty) p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, std::int64_t{128});
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, allocate<char>(4096));
  MATMUL(p, nullptr);  // <- here
}

FAULT(bias_of_floats_for_halves, "invalid-argument", "cublasLtMatmul", "make bias an array of CUDA_R_16F") {
  const Matmul p(CUBLASLT_EPILOGUE_BIAS);
  p.set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, faulty ? CUDA_R_32F : CUDA_R_16F);
  p.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, p.a);
  MATMUL(p, nullptr);  // <- here
}

FAULT(activations_of_another_type, "invalid-argument", "cublasLtMatmul", "make aux an array of CUDA_R_16F") {
  const Matmul p(CUBLASLT_EPILOGUE_GELU_AUX);
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, faulty ? CUDA_R_16BF : CUDA_R_16F);
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, std::int64_t{lt_rows});
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, allocate<short>(lt_rows * lt_columns));
  MATMUL(p, nullptr);  // <- here
}

FAULT(transform_into_short_columns, "invalid-argument", "cublasLtMatrixTransform", "is given an invalid C.ld") {
  const Matmul p(CUBLASLT_EPILOGUE_DEFAULT);
  cublasLtMatrixTransformDesc_t what = nullptr;
  cublasLtMatrixTransformDescCreate(&what, CUDA_R_32F);
  cublasLtMatrixLayout_t to = nullptr;
  cublasLtMatrixLayoutCreate(&to, CUDA_R_16F, lt_rows, lt_columns, faulty ? lt_rows / 2 : lt_rows);
  cublasLtMatrixTransform(p.lt, what, &lt_unit, p.a, p.wide, &lt_none, nullptr, nullptr, p.d, to, nullptr);  // <- here
}

FAULT(backward_without_forward, "uninitialized-input", "cublasLtMatmul", "values of aux") {
  const Matmul p(CUBLASLT_EPILOGUE_DGELU);
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, std::int64_t{lt_rows});
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, faulty ? allocate<short>(lt_rows * lt_columns) : p.a);
  MATMUL(p, nullptr);  // <- here
}

FAULT(activations_inside_an_array, "misaligned", "cublasLtMatmul", "aux aligned to 16 bytes") {
  const Matmul p(CUBLASLT_EPILOGUE_GELU_AUX);
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, std::int64_t{lt_rows});
  p.set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, allocate<short>(lt_rows * lt_columns + 8) + (faulty ? 4 : 8));
  MATMUL(p, nullptr);  // <- here
}

FAULT(bias_inside_an_array, "misaligned", "cublasLtMatmul", "bias aligned to 16 bytes") {
  const Matmul p(CUBLASLT_EPILOGUE_BIAS);
  cublasLtMatmulPreference_t preference = nullptr;
  cublasLtMatmulPreferenceCreate(&preference);
  cublasLtMatmulHeuristicResult_t found{};
  int count = 0;
  cublasLtMatmulAlgoGetHeuristic(p.lt, p.what, p.square, p.wide, p.wide, p.wide, preference, 1, &found, &count);
  p.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, p.a + (faulty ? 1 : 8));
  MATMUL(p, &found.algo);  // <- here
}

FAULT(bias_for_a_result_by_rows, "invalid-argument", "cublasLtMatmul", "does not go with this epilogue") {
  const Matmul p(faulty ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_RELU);
  const cublasLtOrder_t by_rows = CUBLASLT_ORDER_ROW;
  const std::int64_t leading = lt_columns;
  cublasLtMatrixLayoutSetAttribute(p.wide, CUBLASLT_MATRIX_LAYOUT_ORDER, &by_rows, sizeof by_rows);
  cublasLtMatrixLayoutSetAttribute(p.wide, CUBLASLT_MATRIX_LAYOUT_LD, &leading, sizeof leading);
  if (faulty) p.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, p.a);
  MATMUL(p, nullptr);  // <- here
}

FAULT(scale_for_halves, "invalid-argument", "cublasLtMatmul", "is for a matrix of 8-bit or 4-bit floats") {
  const Matmul p(CUBLASLT_EPILOGUE_DEFAULT);
  if (faulty) p.set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, upload(std::vector<float>{2}));
  MATMUL(p, nullptr);  // <- here
}

LEGAL(bias_and_relu) {
  const Matmul p(CUBLASLT_EPILOGUE_RELU_BIAS);
  const float two = 2;
  p.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, p.a);
  cublasLtMatmul(p.lt, p.what, &two, p.a, p.square, p.a, p.wide, &lt_none, p.d, p.wide, p.d, p.wide, nullptr, nullptr,
                 0, nullptr);
}

LEGAL(search_through_all_algorithms) {
  const Matmul p(CUBLASLT_EPILOGUE_DEFAULT);
  constexpr auto type = CUDA_R_16F;
  Ints ids(50);
  int count = 0;
  cublasLtMatmulAlgoGetIds(p.lt, CUBLAS_COMPUTE_32F, CUDA_R_32F, type, type, type, type, 50, ids.data(), &count);
  int working = 0;
  for (int i = 0; i < count; ++i) {
    cublasLtMatmulAlgo_t algorithm{};
    cublasLtMatmulAlgoInit(p.lt, CUBLAS_COMPUTE_32F, CUDA_R_32F, type, type, type, type, ids[i], &algorithm);
    cublasLtMatmulHeuristicResult_t needs{};
    cublasLtMatmulAlgoCheck(p.lt, p.what, p.square, p.wide, p.wide, p.wide, &algorithm, &needs);
    working += MATMUL(p, &algorithm) == CUBLAS_STATUS_SUCCESS ? 1 : 0;
  }
  expect_near(std::min(working, 1), 1);
}

FAULT(attribute_of_another_size, "invalid-argument", "cublasLtMatmulDescSetAttribute", "takes 4 bytes") {
  const Matmul p(CUBLASLT_EPILOGUE_DEFAULT);
  const std::int64_t op = T;
  cublasLtMatmulDescSetAttribute(p.what, CUBLASLT_MATMUL_DESC_TRANSA, &op, faulty ? sizeof op : sizeof T);  // <- here
  MATMUL(p, nullptr);
}

FAULT(bias_for_each_column, "out-of-bounds", "cublasLtMatmul", "an element for each row of D") {
  const Matmul p(CUBLASLT_EPILOGUE_BIAS);
  p.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, upload(Halves(faulty ? lt_rows / 2 : lt_rows)));
  MATMUL(p, nullptr);  // <- here
}

FAULT(scales_of_another_type_than_the_sums, "invalid-argument", "cublasLtMatmul", "does not go with the compute type") {
  const Matmul p(CUBLASLT_EPILOGUE_DEFAULT);
  p.set(CUBLASLT_MATMUL_DESC_SCALE_TYPE, faulty ? CUDA_R_16F : CUDA_R_32F);
  const Halves zeros(2);
  cublasLtMatmul(p.lt, p.what, zeros.data(), p.a, p.square, p.a, p.wide, &lt_none, p.d, p.wide, p.d, p.wide,  // <- here
                 nullptr, nullptr, 0, nullptr);
}

FAULT(result_of_another_type, "invalid-argument", "cublasLtMatmul", "does not go with A's type") {
  const Matmul p(CUBLASLT_EPILOGUE_DEFAULT);
  cublasLtMatrixLayout_t result = nullptr;
  cublasLtMatrixLayoutCreate(&result, faulty ? CUDA_R_16BF : CUDA_R_16F, lt_rows, lt_columns, lt_rows);
  cublasLtMatmul(p.lt, p.what, &lt_unit, p.a, p.square, p.a, p.wide, &lt_none, p.d, result, p.d, result,  // <- here
                 nullptr, nullptr, 0, nullptr);
}

FAULT(bias_in_place_of_its_address, "wrong-memory-space", "cublasLtMatmulDescSetAttribute", "&pointer") {
  const Matmul p(faulty ? CUBLASLT_EPILOGUE_DEFAULT : CUBLASLT_EPILOGUE_BIAS);
  const void* value = faulty ? p.a : static_cast<const void*>(&p.a);
  cublasLtMatmulDescSetAttribute(p.what, CUBLASLT_MATMUL_DESC_BIAS_POINTER, value, sizeof value);  // <- here
  MATMUL(p, nullptr);
}

FAULT(bias_without_its_epilogue, "invalid-argument", "cublasLtMatmul", "the epilogue has no bias") {
  const Matmul p(faulty ? CUBLASLT_EPILOGUE_RELU : CUBLASLT_EPILOGUE_RELU_BIAS);
  p.set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, p.a);
  MATMUL(p, nullptr);  // <- here
}

FAULT(one_lt_workspace_for_two_streams, "stream-race", "cublasLtMatmul", "If it uses none, all is well") {
  constexpr std::size_t bytes = 4096;
  const std::array<Matmul, 2> products{Matmul(CUBLASLT_EPILOGUE_DEFAULT), Matmul(CUBLASLT_EPILOGUE_DEFAULT)};
  char* room = allocate<char>(2 * bytes);
  for (const Matmul& p : products) {
    cublasLtMatmul(p.lt, p.what, &lt_unit, p.a, p.square, p.a, p.wide, &lt_none, p.d, p.wide, p.d, p.wide,  // <- here
                   nullptr, room, bytes, new_stream());
    if (!faulty) room += bytes;
  }
}

LEGAL(a_graph_outlives_its_descriptor) {
  Matmul p(CUBLASLT_EPILOGUE_DEFAULT);
  void* page = mmap(nullptr, sizeof *p.what, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  p.what = static_cast<cublasLtMatmulDesc_t>(page);
  cublasLtMatmulDescInit(p.what, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cudaStream_t stream = new_stream();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cublasLtMatmul(p.lt, p.what, &lt_unit, p.a, p.square, p.a, p.wide, &lt_none, p.d, p.wide, p.d, p.wide, nullptr,
                 nullptr, 0, stream);
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(stream, &graph);
  mprotect(page, sizeof *p.what, PROT_NONE);
  cudaGraphExec_t ready = nullptr;
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, stream);
  cudaStreamSynchronize(stream);
  expect_near(first_of(p.d), 0);
}
