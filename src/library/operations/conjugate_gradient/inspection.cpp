#include "library/operations/conjugate_gradient/inspection.hpp"

namespace plumbline::detail {

void require_definite_entries(const Checks& checks, backend::Backend& backend, const CsrPattern& pattern,
                              backend::AnyCsrValues values, void* diagonal) {
  using Kind = backend::CsrFlaw::Kind;
  backend::CsrFlaw flaw = backend::inspect_definite(backend, pattern.plan(), values, diagonal);
  if (flaw.kind == Kind::unsorted) {
    // The rows of a transposed pattern are always in order.
    const CsrPattern::Transpose& transpose = pattern.transpose();
    values.positions = transpose.positions();
    flaw = backend::inspect_definite(backend, transpose.pattern->plan(), values, diagonal);
    std::swap(flaw.row, flaw.column);
  }
  const auto text = [&](const backend::CsrElement& element) {
    const auto part = [&](double value) {
      return values.single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
    };
    return values.complex ? fmt::format("({}, {})", part(element.re), part(element.im)) : part(element.re);
  };
  const Index i = flaw.row;
  const Index j = flaw.column;
  if (flaw.kind == Kind::non_finite)
    checks.fail(ErrorCode::non_finite, "A({}, {}) is {}, but every element must be finite", i, j, text(flaw.element));
  if (flaw.kind == Kind::asymmetric && i == j)
    checks.fail(ErrorCode::invalid_structure, "A is not Hermitian: A({}, {}) is {}, but the diagonal must be real", i,
                j, text(flaw.element));
  if (flaw.kind == Kind::asymmetric)
    checks.fail(ErrorCode::invalid_structure,
                "A is not {}: A({}, {}) is {}, but A({}, {}) is {}; store both triangles, or use solve() on a dense or "
                "band matrix",
                values.complex ? "Hermitian" : "symmetric", i, j, text(flaw.element), j, i, text(flaw.mirrored));
  if (flaw.kind == Kind::diagonal)
    checks.fail(ErrorCode::not_positive_definite,
                "A is not positive definite: A({}, {}) is {}, but the diagonal must be positive; if A is negative "
                "definite, negate it and b",
                i, j, text(flaw.element));
}

}  // namespace plumbline::detail
