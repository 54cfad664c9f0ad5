#include "checker/devices/redirect/sparse_product.hpp"

#include <cusparse.h>

namespace plumbline::layer {
namespace {

using model::Footprint;
using model::Verdict;

/// The parameters of cusparseSpMV, in order.
enum Word { handle, op, alpha, matrix, input, beta, output, compute_type, algorithm, buffer };

template <class Pointer> Pointer pointer(const Frame& frame, Word n) {
  return reinterpret_cast<Pointer>(word(frame, n));
}
int enumerator(const Frame& frame, Word n) { return static_cast<int>(word(frame, n)); }

Footprint array(const void* data, model::Element element, Index count) {
  return model::strided(data, model::size_of(element), count, 1);
}

/// Nothing if its elements are of another type.
std::optional<Footprint> read_vector(cusparseConstDnVecDescr_t vector, model::Element element) {
  std::int64_t size = 0;
  const void* values = nullptr;
  cudaDataType type{};
  if (VENDOR(cusparseConstDnVecGet)(vector, &size, &values, &type) != 0 || model::from_cuda_type(type) != element)
    return std::nullopt;
  return array(values, element, size);
}

/// Fills in the matrix's part of `product`, and gives its columns. Nothing unless it is one CSR matrix of that type.
std::optional<Index> read_matrix(cusparseConstSpMatDescr_t a, model::Element element,
                                 model::offer::SparseProduct& product) {
  cusparseFormat_t format = CUSPARSE_FORMAT_COO;
  int batches = 0;
  if (VENDOR(cusparseSpMatGetFormat)(a, &format) != 0 || format != CUSPARSE_FORMAT_CSR ||
      VENDOR(cusparseSpMatGetStridedBatch)(a, &batches) != 0 || batches > 1)
    return std::nullopt;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  const void* offsets = nullptr;
  const void* indices = nullptr;
  const void* values = nullptr;
  cusparseIndexType_t offset_type = CUSPARSE_INDEX_32I;
  cusparseIndexType_t index_type = CUSPARSE_INDEX_32I;
  cusparseIndexBase_t base{};
  cudaDataType type{};
  if (VENDOR(cusparseConstCsrGet)(a, &rows, &columns, &entries, &offsets, &indices, &values, &offset_type, &index_type,
                                  &base, &type) != 0 ||
      offset_type != index_type || (index_type != CUSPARSE_INDEX_32I && index_type != CUSPARSE_INDEX_64I) ||
      model::from_cuda_type(type) != element)
    return std::nullopt;
  const model::Element index = index_type == CUSPARSE_INDEX_32I ? model::Element::i32 : model::Element::i64;
  product.base = base;
  product.offsets = array(offsets, index, rows + 1);
  product.indices = array(indices, index, entries);
  product.values = array(values, element, entries);
  return columns;
}

bool are_sound(const SparseCall& call) {
  const model::offer::SparseProduct& p = call.product;
  const auto is_sound = [&](const Footprint& a) {
    return a.address != 0 && a.address % a.element_bytes == 0 && (&a == &p.y || !a.range().intersects(p.y.range()));
  };
  const auto is_sound_scalar = [&](Address at) {
    return !call.device_scalars || is_sound(array(reinterpret_cast<const void*>(at), call.element, 1));
  };
  return is_sound(p.offsets) && is_sound(p.indices) && is_sound(p.values) && is_sound(p.x) && is_sound(p.y) &&
         is_sound_scalar(p.alpha.address) && is_sound_scalar(p.beta.address);
}

}  // namespace

std::optional<Verdict> read_sparse_call(const Frame& frame, SparseCall& call) {
  for (const Word n : {handle, alpha, matrix, input, beta, output})
    if (word(frame, n) == 0) return Verdict::bad_arguments;
  // CSR_ALG2 promises the same bits from every call, so it must not change hands. Only the vendor knows whether it
  // would do without a buffer.
  const int chosen = enumerator(frame, algorithm);
  const auto element = model::from_cuda_type(enumerator(frame, compute_type));
  if (enumerator(frame, op) != CUSPARSE_OPERATION_NON_TRANSPOSE || !element || word(frame, buffer) == 0 ||
      (chosen != CUSPARSE_SPMV_ALG_DEFAULT && chosen != CUSPARSE_SPMV_CSR_ALG1))
    return Verdict::other_form;

  model::offer::SparseProduct& p = call.product;
  call.element = *element;
  const auto columns = read_matrix(pointer<cusparseConstSpMatDescr_t>(frame, matrix), call.element, p);
  const auto x = read_vector(pointer<cusparseConstDnVecDescr_t>(frame, input), call.element);
  const auto y = read_vector(pointer<cusparseConstDnVecDescr_t>(frame, output), call.element);
  if (!columns || !x || !y) return Verdict::other_form;
  if (x->rows != *columns || y->rows + 1 != p.offsets.rows) return Verdict::bad_arguments;
  if (p.values.empty() || x->empty() || y->empty()) return Verdict::no_faster;

  cusparsePointerMode_t mode{};
  cudaStream_t stream = nullptr;
  VENDOR(cusparseGetPointerMode)(pointer<cusparseHandle_t>(frame, handle), &mode);
  VENDOR(cusparseGetStream)(pointer<cusparseHandle_t>(frame, handle), &stream);
  call.stream = reinterpret_cast<Address>(stream);
  p.x = *x;
  p.y = *y;
  p.alpha.address = word(frame, alpha);
  p.beta.address = word(frame, beta);
  call.device_scalars = mode == CUSPARSE_POINTER_MODE_DEVICE;
  return are_sound(call) ? std::nullopt : std::optional(Verdict::bad_arguments);
}

}  // namespace plumbline::layer
