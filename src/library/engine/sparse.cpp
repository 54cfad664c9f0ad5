// cusparseSpMV. No result depends on anything kept from an earlier call: what is kept is a guess at who is faster.
#include "library/cuda/csr/rows.hpp"
#include "library/engine/operations.hpp"

#include <plumbline/csr.hpp>

namespace plumbline::engine {
namespace {

using backend::CsrIndices;

template <class T> backend::cuda::LateScalar<T> late(const offer::Scalar& scalar) {
  if (scalar.value) return {nullptr, as<T>(*scalar.value)};
  return {pointer_to<T>(scalar.address), {}};
}

template <class T>
Verdict multiply_on_gpu(const offer::SparseProduct& p, const CsrIndices& a, backend::cuda::Context& context) {
  backend::cuda::RowSurvey* survey = nullptr;
  if (!p.always) {
    if (!backend::cuda::may_gain(a, sizeof(T))) return Verdict::no_faster;
    survey = find_survey(context, a, p.capturing);
    if (survey == nullptr || !survey->is_finished()) return Verdict::structure_unknown;
    if (!survey->is_regular()) return Verdict::structure_irregular;
  }
  backend::cuda::multiply_rows<T>(context, a, pointer_to<T>(p.values.address), late<T>(p.alpha),
                                  pointer_to<T>(p.x.address), late<T>(p.beta), pointer_to<T>(p.y.address), survey);
  return Verdict::replaced;
}

/// The CPU device analyses the matrix anew each time.
template <class T> void multiply_on_cpu(const offer::SparseProduct& p, const CsrIndices& a) {
  const Device cpu = Device::cpu();
  const CsrMatrix<T> matrix = a.visit([&](const auto* offsets, const auto* columns) {
    return CsrMatrix<T>::view(cpu, a.rows, a.columns, a.entries, offsets, columns, pointer_to<T>(p.values.address),
                              a.base == 0 ? IndexBase::zero : IndexBase::one);
  });
  multiply(matrix, view(cpu, pointer_to<T>(p.x.address), a.columns), view(cpu, pointer_to<T>(p.y.address), a.rows),
           {late<T>(p.alpha).value, late<T>(p.beta).value});
}

}  // namespace

template <class T> Verdict run(const offer::SparseProduct& product, [[maybe_unused]] Device device) {
  const CsrIndices a{product.y.rows,
                     product.x.rows,
                     product.values.rows,
                     pointer_to<void>(product.offsets.address),
                     pointer_to<void>(product.indices.address),
                     product.indices.element_bytes == sizeof(Index),
                     product.base};
  if (product.alpha.value == 0.0) return Verdict::no_faster;
  if constexpr (PLUMBLINE_HAS_GPU_BACKEND)
    if (device.is_gpu()) return multiply_on_gpu<T>(product, a, *device.backend().context());
  multiply_on_cpu<T>(product, a);
  return Verdict::replaced;
}

#define PLUMBLINE_INSTANTIATE(T) template Verdict run<T>(const offer::SparseProduct&, Device);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::engine
