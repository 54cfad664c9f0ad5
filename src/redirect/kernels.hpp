// Kernels that only the vendor's contracts call for: scalars that lie on the GPU, and a CSR product without analysis.
#pragma once

#include "cuda/context.hpp"

namespace plumbline::redirect {

using backend::cuda::Context;

inline Context& context_of(Device gpu) { return static_cast<Context&>(gpu.backend()); }

/// c = alpha a + beta c. A null beta counts as 0, a term whose scalar is 0 is not read, and a may be exactly c.
template <class T> void update(Context& context, const T* alpha, backend::In<T> a, const T* beta, backend::Out<T> c);
/// c = 0 if alpha is.
template <class T> void clear_if_zero(Context& context, const T* alpha, backend::Out<T> c);

/// What the GPU has seen of a matrix's rows, in host memory. It may be out of date, which only costs time.
struct RowSurvey {
  int finished;
  int irregular;
};

/// The value at `pointer` when the kernel runs, or `value` if that is null.
template <class T> struct LateScalar {
  const T* pointer;
  T value;
};

/// False if multiply_rows is no faster than cuSPARSE on any matrix of these sizes.
bool may_gain(const backend::CsrIndices& a, Index element_bytes);
/// Looks for what would make it slower: a long row or, in a large matrix, scattered columns.
void survey_rows(Context& context, const backend::CsrIndices& a, RowSurvey* survey);

/// y = alpha A x + beta y. Right for every valid structure, and fast unless it finds a long row, which it reports.
template <class T>
void multiply_rows(Context& context, const backend::CsrIndices& a, const T* values, LateScalar<T> alpha, const T* x,
                   LateScalar<T> beta, T* y, RowSurvey* survey);

}  // namespace plumbline::redirect
