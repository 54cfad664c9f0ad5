#include "checker/layer/descriptors.hpp"

#include <cublasLt.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "checker/layer/libraries.hpp"

namespace plumbline::layer {
namespace {

using contracts::Kind;
using contracts::Library;
using contracts::Unsupported;

struct Observed {
  Index offsets_stride = 0;
  Index values_stride = 0;
  Index precision = -1;
  Index refinement = 0;
  Index rows = 0;  ///< Of the matrix that was analysed, whose type is the precision.
  Index entries = 0;
};

std::mutex observed_mutex;
std::atomic<Address> legacy_stream = 0;

std::map<Address, Observed>& all_observed() {
  static auto& all = *new std::map<Address, Observed>;
  return all;
}

Observed observed(Index descriptor) {
  const std::scoped_lock lock(observed_mutex);
  const auto found = all_observed().find(descriptor);
  return found == all_observed().end() ? Observed{} : found->second;
}

void observe(Address descriptor, Observed settings) {
  const std::scoped_lock lock(observed_mutex);
  all_observed()[descriptor] = settings;
}

template <class Pointer> Pointer pointer(const Arguments& arguments, std::string_view name) {
  return reinterpret_cast<Pointer>(arguments.value(name));
}

Index integer(const void* address) { return reinterpret_cast<Index>(address); }

void require(int status) {
  if (status != 0) throw Unsupported("a descriptor that cannot be read");
}

/// Of the library that the program has loaded, in the form of CUSPARSE_VERSION without the patch level.
Index cusparse_version() {
  int major = 0;
  int minor = 0;
  VENDOR(cusparseGetProperty)(MAJOR_VERSION, &major);
  VENDOR(cusparseGetProperty)(MINOR_VERSION, &minor);
  return major * 1000 + minor * 100;
}

void expand_sparse(Arguments& a) {
  const auto* matrix = pointer<cusparseConstSpMatDescr_t>(a, "matA");
  cusparseFormat_t format = CUSPARSE_FORMAT_CSR;
  require(VENDOR(cusparseSpMatGetFormat)(matrix, &format));
  std::array<std::int64_t, 3> sizes{};
  std::array<const void*, 3> arrays{};
  std::array widths{CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I};
  cusparseIndexBase_t base{};
  cudaDataType type{};
  const bool coo = format == CUSPARSE_FORMAT_COO;
  if (coo) {
    require(VENDOR(cusparseConstCooGet)(matrix, sizes.data(), &sizes[1], &sizes[2], arrays.data(), &arrays[1],
                                        &arrays[2], widths.data(), &base, &type));
  } else if (format == CUSPARSE_FORMAT_CSR || format == CUSPARSE_FORMAT_CSC) {
    const auto get = format == CUSPARSE_FORMAT_CSR ? VENDOR(cusparseConstCsrGet) : VENDOR(cusparseConstCscGet);
    require(get(matrix, sizes.data(), &sizes[1], &sizes[2], arrays.data(), &arrays[1], &arrays[2], widths.data(),
                &widths[1], &base, &type));
  } else {
    throw Unsupported("a sparse format other than CSR, CSC and COO");
  }
  cusparseFillMode_t fill{};
  cusparseDiagType_t diagonal{};
  int batches = 1;
  VENDOR(cusparseSpMatGetAttribute)(matrix, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill);
  VENDOR(cusparseSpMatGetAttribute)(matrix, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal);
  VENDOR(cusparseSpMatGetStridedBatch)(matrix, &batches);

  const std::string major = coo ? "matA.rowIndices" : "matA.offsets";
  a.add("matA.format", Kind::other_enum, format - CUSPARSE_FORMAT_CSR);
  a.add("matA.rows", Kind::integer, sizes[0]);
  a.add("matA.cols", Kind::integer, sizes[1]);
  a.add("matA.nnz", Kind::integer, sizes[2]);
  a.add(major, Kind::pointer, integer(arrays[0]), coo ? "matA.indicesType" : "matA.offsetsType");
  a.add("matA.indices", Kind::pointer, integer(arrays[1]), "matA.indicesType");
  a.add("matA.values", Kind::pointer, integer(arrays[2]), "matA.valueType");
  if (!coo) a.add("matA.offsetsType", Kind::index_type, widths[0]);
  a.add("matA.indicesType", Kind::index_type, widths[coo ? 0 : 1]);
  a.add("matA.idxBase", Kind::index_base, base);
  a.add("matA.valueType", Kind::data_type, type);
  a.add("matA.fillMode", Kind::fill, fill);
  a.add("matA.diagType", Kind::diagonal, diagonal);
  if (coo) a.add("version", Kind::other_enum, cusparse_version());
  if (a.find("matC") == nullptr) return;
  const Observed strides = batches > 1 ? observed(a.value("matA")) : Observed{};
  a.add("matA.batchCount", Kind::integer, batches);
  a.add(major + ".stride", Kind::integer, strides.offsets_stride);
  a.add("matA.indices.stride", Kind::integer, strides.values_stride);
  a.add("matA.values.stride", Kind::integer, strides.values_stride);
}

void expand_dense(Arguments& a, const std::string& name) {
  std::array<std::int64_t, 4> sizes{};
  const void* values = nullptr;
  cudaDataType type{};
  if (name.starts_with("vec")) {
    require(VENDOR(cusparseConstDnVecGet)(pointer<cusparseConstDnVecDescr_t>(a, name), sizes.data(), &values, &type));
    a.add(name + ".size", Kind::integer, sizes[0]);
  } else {
    const auto* matrix = pointer<cusparseConstDnMatDescr_t>(a, name);
    cusparseOrder_t order = CUSPARSE_ORDER_COL;
    int batches = 1;
    require(VENDOR(cusparseConstDnMatGet)(matrix, sizes.data(), &sizes[1], &sizes[2], &values, &type, &order));
    VENDOR(cusparseDnMatGetStridedBatch)(matrix, &batches, &sizes[3]);
    for (std::size_t i = 0; const char* field : {".rows", ".cols", ".ld", ".stride"})
      a.add(name + field, Kind::integer, sizes[i++]);
    a.add(name + ".order", Kind::order, order);
    a.add(name + ".batchCount", Kind::integer, batches);
  }
  a.add(name + ".values", Kind::pointer, integer(values), name + ".valueType");
  a.add(name + ".valueType", Kind::data_type, type);
}

Address expand_cusparse(Arguments& a) {
  a.list.reserve(48);
  if (a.find("matA") != nullptr) expand_sparse(a);
  for (const char* name : {"vecX", "vecY", "matB", "matC"})
    if (a.value(name) != 0) expand_dense(a, name);
  if (a.routine->step == contracts::Step::analysis && a.value("descr") != 0)
    observe(a.value("descr"),
            {.precision = a.value("matA.valueType"), .rows = a.value("matA.rows"), .entries = a.value("matA.nnz")});
  if (a.routine->step == contracts::Step::update) {
    const Observed analysed = observed(a.value("descr"));
    a.add("descr.valueType", Kind::data_type, std::max<Index>(0, analysed.precision));
    a.add("descr.rows", Kind::integer, analysed.rows);
    a.add("descr.nnz", Kind::integer, analysed.entries);
  }
  if (auto* description = pointer<cusparseMatDescr_t>(a, "descrA")) {
    a.add("descrA.idxBase", Kind::index_base, VENDOR(cusparseGetMatIndexBase)(description));
    a.add("descrA.matrixType", Kind::other_enum, VENDOR(cusparseGetMatType)(description));
    a.add("descrA.fillMode", Kind::fill, VENDOR(cusparseGetMatFillMode)(description));
  }
  cusparsePointerMode_t mode{};
  cudaStream_t stream = nullptr;
  VENDOR(cusparseGetPointerMode)(pointer<cusparseHandle_t>(a, "handle"), &mode);
  VENDOR(cusparseGetStream)(pointer<cusparseHandle_t>(a, "handle"), &stream);
  a.device_scalars = mode == CUSPARSE_POINTER_MODE_DEVICE;
  return integer(stream);
}

/// An attribute of one of cuBLASLt's descriptors; `otherwise` if this version has none.
template <class T, class Get, class Descriptor, class Attribute>
Index attribute(Get get, Descriptor descriptor, Attribute which, T otherwise = {}) {
  T value{};
  std::size_t written = 0;
  return static_cast<Index>(
      get(descriptor, which, &value, sizeof value, &written) == CUBLAS_STATUS_SUCCESS ? value : otherwise);
}

void expand_layout(Arguments& a, const std::string& name) {
  // Without a C, the layout of D serves for it.
  auto* layout = pointer<cublasLtMatrixLayout_t>(a, a.value(name + "desc") != 0 ? name + "desc" : "Ddesc");
  const auto get = VENDOR(cublasLtMatrixLayoutGetAttribute);
  const Index order = attribute<int>(get, layout, CUBLASLT_MATRIX_LAYOUT_ORDER, -1);
  constexpr auto batch_mode = static_cast<cublasLtMatrixLayoutAttribute_t>(8);  // Since CUDA 12.9.
  if ((order != CUBLASLT_ORDER_COL && order != CUBLASLT_ORDER_ROW) || attribute<int>(get, layout, batch_mode) != 0 ||
      attribute<Index>(get, layout, CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET) != 0)
    throw Unsupported("a tiled, planar or pointer-array layout");
  a.add(name + ".type", Kind::data_type, attribute<int>(get, layout, CUBLASLT_MATRIX_LAYOUT_TYPE));
  a.add(name + ".order", Kind::order, order + 1);
  a.add(name + ".rows", Kind::integer, attribute<Index>(get, layout, CUBLASLT_MATRIX_LAYOUT_ROWS));
  a.add(name + ".cols", Kind::integer, attribute<Index>(get, layout, CUBLASLT_MATRIX_LAYOUT_COLS));
  a.add(name + ".ld", Kind::integer, attribute<Index>(get, layout, CUBLASLT_MATRIX_LAYOUT_LD));
  a.add(name + ".batchCount", Kind::integer, attribute<int>(get, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT));
  a.add(name + ".stride", Kind::integer, attribute<Index>(get, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET));
}

bool is_8_bit_float(Index type) { return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2; }

/// With 8-bit floats as output, C's type is the 16-bit one.
Index default_aux_type(const Arguments& a) { return a.value(is_8_bit_float(a.value("D.type")) ? "C.type" : "D.type"); }

Index default_bias_type(const Arguments& a) {
  if (is_8_bit_float(a.value("A.type"))) return default_aux_type(a) == CUDA_R_16F ? CUDA_R_16F : CUDA_R_16BF;
  return a.value(a.value("D.type") == CUDA_R_8I ? "scaleType" : "D.type");
}

void expand_epilogue(Arguments& a, cublasLtMatmulDesc_t operation) {
  const auto get = VENDOR(cublasLtMatmulDescGetAttribute);
  const auto add_type = [&](const std::string& name, cublasLtMatmulDescAttributes_t which, Index by_default) {
    const Index type = attribute<int>(get, operation, which, -1);
    a.add(name, Kind::data_type, type >= 0 ? type : by_default);
  };
  const Index epilogue = attribute<int>(get, operation, CUBLASLT_MATMUL_DESC_EPILOGUE);
  a.add("epilogue", Kind::other_enum, epilogue);
  if (epilogue == CUBLASLT_EPILOGUE_DEFAULT) return;
  add_type("biasType", CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, default_bias_type(a));
  a.add("bias", Kind::pointer, attribute<Index>(get, operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER), "biasType");
  a.add("bias.stride", Kind::integer, attribute<Index>(get, operation, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE));
  add_type("auxType", CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, default_aux_type(a));
  a.add("aux", Kind::pointer, attribute<Index>(get, operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER), "auxType");
  a.add("aux.ld", Kind::integer, attribute<Index>(get, operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD));
  a.add("aux.stride", Kind::integer, attribute<Index>(get, operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE));
}

/// Only scales that are one float are described. "scaling" says whether there are others.
void expand_scales(Arguments& a, cublasLtMatmulDesc_t operation) {
  const auto get = VENDOR(cublasLtMatmulDescGetAttribute);
  const auto add_float = [&](const std::string& name, cublasLtMatmulDescAttributes_t which) {
    a.add(name, Kind::pointer, attribute<Index>(get, operation, which)).element = model::Element::f32;
  };
  constexpr std::array<std::pair<const char*, cublasLtMatmulDescAttributes_t>, 4> scales{
      {{"A.scale", CUBLASLT_MATMUL_DESC_A_SCALE_POINTER},
       {"B.scale", CUBLASLT_MATMUL_DESC_B_SCALE_POINTER},
       {"C.scale", CUBLASLT_MATMUL_DESC_C_SCALE_POINTER},
       {"D.scale", CUBLASLT_MATMUL_DESC_D_SCALE_POINTER}}};
  constexpr int first_scale_mode = 31;  // A's, and the others follow. Since CUDA 12.8.
  bool by_blocks = false;
  for (int mode = first_scale_mode; const auto& [name, which] : scales) {
    const bool is_single = attribute<int>(get, operation, static_cast<cublasLtMatmulDescAttributes_t>(mode++)) == 0;
    if (is_single) add_float(name, which);
    by_blocks = by_blocks || !is_single;
  }
  add_float("D.amax", CUBLASLT_MATMUL_DESC_AMAX_D_POINTER);
  a.add("scaling", Kind::other_enum, by_blocks ? 1 : 0);
}

void expand_lt(Arguments& a) {
  a.list.reserve(72);
  for (const char* name : {"A", "B", "C", "D"}) expand_layout(a, name);
  auto* operation = pointer<cublasLtMatmulDesc_t>(a, "computeDesc");
  const auto get = VENDOR(cublasLtMatmulDescGetAttribute);
  const Index mode = attribute<int>(get, operation, CUBLASLT_MATMUL_DESC_POINTER_MODE, -1);
  if (mode != CUBLASLT_POINTER_MODE_HOST && mode != CUBLASLT_POINTER_MODE_DEVICE) throw Unsupported("a vector alpha");
  a.device_scalars = mode == CUBLASLT_POINTER_MODE_DEVICE;
  a.add("transa", Kind::op, attribute<int>(get, operation, CUBLASLT_MATMUL_DESC_TRANSA));
  a.add("transb", Kind::op, attribute<int>(get, operation, CUBLASLT_MATMUL_DESC_TRANSB));
  a.add("scaleType", Kind::data_type, attribute<int>(get, operation, CUBLASLT_MATMUL_DESC_SCALE_TYPE));
  expand_epilogue(a, operation);
  if (is_8_bit_float(a.value("A.type"))) expand_scales(a, operation);
}

Address expand_cublas(Arguments& a) {
  if (a.routine->legacy) return legacy_stream;
  if (a.find("computeDesc") != nullptr) expand_lt(a);
  if (a.find("handle") == nullptr) return a.value("stream");
  cublasPointerMode_t mode{};
  cudaStream_t stream = nullptr;
  VENDOR(cublasGetPointerMode_v2)(pointer<cublasHandle_t>(a, "handle"), &mode);
  VENDOR(cublasGetStream_v2)(pointer<cublasHandle_t>(a, "handle"), &stream);
  a.device_scalars = mode == CUBLAS_POINTER_MODE_DEVICE;
  if (const auto* matrices = a.find("A"); matrices != nullptr && matrices->kind == Kind::pointers) {
    cublasMath_t math{};
    VENDOR(cublasGetMathMode)(pointer<cublasHandle_t>(a, "handle"), &math);
    a.add("mathMode", Kind::other_enum, math);
  }
  return integer(stream);
}

Address expand_cusolver(Arguments& a) {
  if (a.routine->name.starts_with("cusolverDnIRSX")) {
    const Observed settings = observed(a.value("params"));
    if (settings.precision >= 0) a.add("params.precision", Kind::data_type, settings.precision);
    a.add("params.refinement", Kind::other_enum, settings.refinement);
  }
  cudaStream_t stream = nullptr;
  VENDOR(cusolverDnGetStream)(pointer<cusolverDnHandle_t>(a, "handle"), &stream);
  return integer(stream);
}

void observe_precision(const Frame& frame) {
  const std::map<int, Index> types{{CUSOLVER_R_32F, CUDA_R_32F},
                                   {CUSOLVER_R_64F, CUDA_R_64F},
                                   {CUSOLVER_C_32F, CUDA_C_32F},
                                   {CUSOLVER_C_64F, CUDA_C_64F}};
  Observed settings = observed(static_cast<Index>(word(frame, 0)));
  if (const auto type = types.find(static_cast<int>(word(frame, 1))); type != types.end())
    settings.precision = type->second;
  observe(word(frame, 0), settings);
}

void observe_refinement(const Frame& frame) {
  Observed settings = observed(static_cast<Index>(word(frame, 0)));
  settings.refinement = static_cast<int>(word(frame, 1));
  observe(word(frame, 0), settings);
}

/// A size query starts its descriptor afresh, so the layer's own query gets one of its own.
int query_with_own_descriptor(const contracts::Routine& query, Arguments arguments) {
  contracts::Argument* plan = arguments.find("descr");
  if (plan == nullptr) return call_vendor(query, arguments);
  const std::string prefix = "cusparse" + std::string(query.family);
  reinterpret_cast<int (*)(Index*)>(vendor_function((prefix + "_createDescr").c_str()))(&plan->value);
  const int status = call_vendor(query, arguments);
  reinterpret_cast<int (*)(Index)>(vendor_function((prefix + "_destroyDescr").c_str()))(plan->value);
  return status;
}

}  // namespace

Address expand(Arguments& arguments) {
  if (arguments.routine->library == Library::cublas) return expand_cublas(arguments);
  return arguments.routine->library == Library::cusolver ? expand_cusolver(arguments) : expand_cusparse(arguments);
}

void add_workspace_sizes(Arguments& arguments, bool ask) {
  const contracts::Routine& query = *arguments.routine->size_query;
  const std::size_t first = arguments.list.size();
  std::array<Index, 2> sizes{};  // Little-endian, so an int fits as well as a size_t.
  for (const contracts::Parameter& parameter : query.parameters)
    if (parameter.name.ends_with(".needed"))
      arguments.list.push_back({{.name = parameter.name}, integer(&sizes.at(arguments.list.size() - first))});
  if (!ask || query_with_own_descriptor(query, arguments) != 0) sizes = {};
  for (std::size_t i = first; i < arguments.list.size(); ++i) arguments.list[i].value = sizes[i - first];
}

Observer find_observer(std::string_view name) {
  if (name == "cublasSetKernelStream") return [](const Frame& frame) { legacy_stream = word(frame, 0); };
  if (name == "cublasShutdown") return [](const Frame&) { legacy_stream = 0; };
  if (name == "cusolverDnIRSParamsSetSolverPrecisions" || name == "cusolverDnIRSParamsSetSolverMainPrecision")
    return observe_precision;
  if (name == "cusolverDnIRSParamsSetRefinementSolver") return observe_refinement;
  static constexpr auto stride = [](const Frame& frame, int n) { return static_cast<Index>(word(frame, n)); };
  if (name == "cusparseCsrSetStridedBatch")
    return [](const Frame& f) { observe(word(f, 0), {stride(f, 2), stride(f, 3)}); };
  if (name == "cusparseCooSetStridedBatch")
    return [](const Frame& f) { observe(word(f, 0), {stride(f, 2), stride(f, 2)}); };
  return find_tolerance_observer(name);
}

void forget_descriptor(Address descriptor) {
  const std::scoped_lock lock(observed_mutex);
  all_observed().erase(descriptor);
}

}  // namespace plumbline::layer
