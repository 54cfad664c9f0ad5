// A CSR product without analysis, for a matrix that may change at any time.
#pragma once

#include "library/backend/csr.hpp"
#include "library/cuda/context.hpp"

namespace plumbline::backend::cuda {

/// What the GPU has seen of a matrix's rows, in host memory. It may be out of date, which only costs time.
struct RowSurvey {
  [[nodiscard]] bool is_finished() { return std::atomic_ref(finished) != 0; }
  [[nodiscard]] bool is_regular() { return is_finished() && std::atomic_ref(irregular) == 0; }

  int finished;
  int irregular;
};

/// The value at `pointer` when the kernel runs, or `value` if that is null.
template <class T> struct LateScalar {
  const T* pointer;
  T value;
};

/// False if multiply_rows is no faster than cuSPARSE on any matrix of these sizes.
bool may_gain(const CsrIndices& a, Index element_bytes);
/// Looks for what would make it slower: a long row or, in a large matrix, scattered columns.
void survey_rows(Context& context, const CsrIndices& a, RowSurvey* survey);
/// Null for a matrix that is new. Unless `capturing`, it queues the survey if one is due.
RowSurvey* find_survey(Context& context, const CsrIndices& a, bool capturing);

/// y = alpha A x + beta y. Right for every valid structure, and fast unless it finds a long row, which it reports.
template <class T>
void multiply_rows(Context& context, const CsrIndices& a, const T* values, LateScalar<T> alpha, const T* x,
                   LateScalar<T> beta, T* y, RowSurvey* survey);

}  // namespace plumbline::backend::cuda
