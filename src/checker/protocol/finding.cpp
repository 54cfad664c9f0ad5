#include "checker/protocol/finding.hpp"

#include <algorithm>
#include <array>

namespace plumbline::model {
namespace {

using enum Severity;

constexpr std::array<RuleInfo, 21> rules{{
    {"out-of-bounds", error, "An operand reaches outside its allocation",
     "The elements that the sizes, strides and leading dimensions select do not all lie in the allocation that the "
     "pointer belongs to. Padding after the last column, an unread triangle and band corners are not counted."},
    {"use-after-free", error, "An operand, handle, descriptor or stream was already released",
     "The call uses memory that was freed, or a handle or descriptor that was destroyed. The report shows where."},
    {"wrong-memory-space", error, "A host pointer where a device pointer is needed, or the reverse",
     "Arrays, pointer arrays, pivots and most info arguments belong on the device; scalars and results follow the "
     "handle's pointer mode. Only a warning on a GPU that can reach pageable host memory."},
    {"misaligned", error, "A pointer is not aligned as the routine needs",
     "Device arrays must be aligned to their element size, and some pointers to more: complex scalars on the host, the "
     "members of a tensor-core batch, COO rows and cuBLASLt's buffers. Only a warning where the fault depends on the "
     "sizes, the GPU or the version."},
    {"aliased-operands", error, "An output shares elements with another operand, or with itself",
     "The result then depends on the order in which the GPU's threads run. Blocks of one matrix that share no element "
     "and the documented in-place modes are legal."},
    {"uninitialized-input", error, "The call reads memory that was never written",
     "New allocations are filled with a NaN pattern that names them. The pattern survives copies, so the report gives "
     "the allocation that the values came from. Padding that a call only moves is followed to the call that computes "
     "with it."},
    {"invalid-argument", error, "The library does not accept an argument",
     "A negative size, a leading dimension that is too small, a null array, shapes that do not match, an unsupported "
     "combination, a null info, or pivots other than the factorisation's."},
    {"short-workspace", error, "A workspace is smaller than the routine needs",
     "The buffer, or the size passed with it, is less than the size query gives for these arguments. cuSOLVER's typed "
     "routines count elements; all others count bytes."},
    {"invalid-sparse-structure", error, "Sparse offsets or indices break the format's rules",
     "Offsets start at the index base, never decrease and end at nnz plus the base; indices lie inside the matrix; COO "
     "entries are sorted by row. Unsorted columns and empty rows are legal."},
    {"stale-analysis", error, "What a sparse analysis depends on changed before its use",
     "SpSV and SpSM keep the values, the pattern and the analysis buffer; a preprocessed SpMV or SpMM keeps the "
     "pattern, the algorithm and the buffer."},
    {"ignored-failure", error, "A failed factorisation is used, and its info is never read",
     "Factorisations report failure through info while returning success. Reading info after the solve is legal, so "
     "this is reported once that info is overwritten, freed or still unread at exit."},
    {"stream-race", error, "Two streams use the same elements with nothing to order them",
     "At least one of the two writes, and no event, synchronisation or default-stream rule puts one before the other."},
    {"wrong-result", error, "The library did not compute what the call asked for",
     "With --verify, the result is further from the reference than rounding can explain."},
    {"unexpected-result", error, "The result differs from the numbers given with --expect",
     "The report names the changes to the call that give the expected numbers, if there are any."},
    {"wrong-triangle", warning, "The data is in the triangle that the call does not read",
     "The named triangle is empty off the diagonal while the other is not, or an earlier call left its result in the "
     "other one. A matrix filled row by row appears transposed to the library."},
    {"band-layout", warning, "A band array looks packed in another way than the routine reads it",
     "Cells that the routine skips hold data and cells that it reads are empty, while another packing explains the "
     "whole "
     "array: by diagonals, by rows, dense, or with diagonals aligned to the wrong end."},
    {"type-mismatch", warning, "A scalar or array holds another type than the call declares",
     "Its bytes make no sense as the declared type and good sense as another, which also fits the allocation."},
    {"non-finite", warning, "The first call that reads or makes a NaN or an infinity",
     "Calls that only pass those values on are folded into the finding."},
    {"singular-matrix", warning, "A solve is given a singular matrix",
     "A triangle has a zero on its diagonal, or a least-squares matrix lacks full rank. Factorisations that report "
     "through info are not blamed."},
    {"not-converged", note, "An iteration stopped before it converged",
     "A negative iter of cuSOLVER's refinement solvers, or a positive info of its eigenvalue and SVD routines, "
     "decoded."},
    {"slow-call", note, "Plumbline's kernels would be at least ten times faster",
     "`plumbline run` sends such calls to them without any change to the program."},
}};

static_assert(rules.size() == static_cast<std::size_t>(Rule::slow_call) + 1);

}  // namespace

std::span<const RuleInfo> all_rules() { return rules; }

const RuleInfo* find_rule(std::string_view id) {
  const auto* rule = std::ranges::find(rules, id, &RuleInfo::id);
  return rule == rules.end() ? nullptr : rule;
}

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"error", "warning", "note"};
  return names[static_cast<std::size_t>(severity)];
}

}  // namespace plumbline::model
