#include "checker/reference/reference.hpp"

#include <cstring>

#include "checker/reference/problem.hpp"

namespace plumbline::emulation {
namespace {

void transfer(const Problem& problem) {
  const model::Footprint from = problem.data(0).cells;
  const model::Footprint to = problem.data(1).cells;
  for_each_cell(from, [&](Index i, Index j, const void* cell) {
    std::memmove(reinterpret_cast<void*>(to.at(i, j)), cell, from.element_bytes);
  });
}

template <class T> void run(const Problem& problem) {
  using enum Operation;
  switch (problem.call.operation) {
    case nothing:
      return;
    case fused_product:
      run_fused_product(problem);
      break;
    case Operation::transfer:
      emulation::transfer(problem);
      break;
    case formula:
      return evaluate_formula<T>(problem);
    case swap:
    case norm:
    case absolute_sum:
    case largest:
    case smallest:
    case rotate:
    case make_rotation:
    case rotate_modified:
    case make_modified_rotation:
      run_vector_routine(problem);
      break;
    case svd:
    case eigen:
      return run_spectral<T>(problem);
    case tridiagonal_solve:
    case compress_rows:
    case expand_rows:
    case sparse_transpose:
      run_sparse_routine(problem);
      break;
    case lu:
    case lu_solve:
    case lu_invert:
    case invert:
    case cholesky:
    case cholesky_solve:
    case cholesky_invert:
    case triangular_invert:
    case qr:
    case apply_q:
    case form_q:
    case linear_solve:
    case least_squares:
      return run_factorization<T>(problem);
  }
}

}  // namespace

const Operand& Problem::data(int n) const {
  for (const Operand& operand : call.operands)
    if (operand.role == Role::data && n-- == 0) return operand;
  throw std::logic_error("no such operand");
}

Number Problem::scalar(std::string_view name) const {
  if (const auto known = call.scalar(name)) return *known;
  const Operand& operand = *call.find(name);
  return model::load(operand.element, reinterpret_cast<const void*>(operand.pointer));
}

void Problem::set(const Operand* output, Number value) const {
  if (output != nullptr && output->writes())
    model::store(output->element, reinterpret_cast<void*>(output->member(batch).address), value);
}

void Problem::set_info(Index value) const {
  for (const Operand& operand : call.operands) {
    const bool reports = call.failure != contracts::Failure::none && operand.space == contracts::Space::device;
    if (operand.role == Role::info) set(&operand, reports ? static_cast<double>(std::max<Index>(value, 0)) : 0);
  }
}

model::SparseStructure Problem::structure() const {
  const auto indices = [&](std::string_view name) -> model::IndexArray {
    const Operand* array = call.find(name);
    if (array == nullptr) return {};
    return {reinterpret_cast<const void*>(array->member(batch).address), array->cells.element_bytes};
  };
  const contracts::Sparse& matrix = call.sparse.value();  // NOLINT(*-optional-access): only sparse calls come here.
  return contracts::structure_of(matrix, indices(matrix.major), indices(matrix.minor));
}

void compute(const Call& call) {
  const bool complex =
      std::ranges::any_of(call.operands, [](const Operand& operand) { return model::is_complex(operand.element); });
  for (Index batch = 0; batch < call.batches; ++batch)
    complex ? run<Number>({call, batch}) : run<double>({call, batch});
}

}  // namespace plumbline::emulation
