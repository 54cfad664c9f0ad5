// invalid-sparse-structure: the index arrays break the format. The fix names a reading under which they are valid.
#include "checker/rules/check.hpp"
#include "checker/rules/sparse_view.hpp"
#include "checker/rules/wide_indices.hpp"
#include "checker/rules/wording.hpp"

namespace plumbline::rules {
namespace {

using Format = contracts::Sparse::Format;
using FaultKind = model::StructureFault::Kind;

std::string general_advice(const SparseView& view, FaultKind kind) {
  switch (kind) {
    case FaultKind::unsorted_rows:
      return "sort the entries by row first, with cusparseXcoosortByRow or on the host";
    case FaultKind::first_offset:
    case FaultKind::decreasing_offset:
      return "offsets are running totals that start at the index base, not counts or indices";
    case FaultKind::last_offset: {
      if (view.matrix.format == Format::sliced_ell)
        return "the offsets need one more entry than there are slices, and that last one is sellValuesSize plus the "
               "base; unlike nnz, sellValuesSize counts the padding";
      const char* lines = view.matrix.format == Format::csc ? "columns" : "rows";
      return fmt::format("the offsets need one more entry than there are {}, and that last one is nnz plus the base",
                         lines);
    }
    case FaultKind::ragged_slice:
      return "pad each row of a slice, the last slice's too, to the same length with the column index -1";
    case FaultKind::major_index:
    case FaultKind::minor_index:
      break;
  }
  if (view.matrix.block.area() > 1) return "give each block's column as the number of a block, not of an element";
  return "keep every index inside the matrix, counting from the index base";
}

/// How many entries the offsets describe, if that is fewer than the call says and nothing else is wrong.
std::optional<Index> fewer_entries(SparseView view, FaultKind kind) {
  if (kind != FaultKind::last_offset) return std::nullopt;
  const Index lines = view.major.cells.rows - 1;
  const Index given = std::exchange(view.structure.entries, view.structure.major[lines] - view.structure.base);
  const bool ends_early =
      view.structure.major[lines] > view.structure.major[lines - 1] && view.structure.entries < given;
  return ends_early && !view.fault() ? std::optional(view.structure.entries) : std::nullopt;
}

std::string advise_on_structure(const Call& call, const SparseView& view, FaultKind kind, Diagnosis& d) {
  SparseView other = view;
  other.structure.base = 1 - view.structure.base;
  if (!other.fault())
    return fmt::format("the arrays count from {}: pass {}", other.structure.base,
                       propose(d, call, view.matrix.base_argument, other.structure.base));
  if (const auto entries = fewer_entries(view, kind))
    return fmt::format("the offsets describe {} entries: pass that as {}", *entries,
                       view.matrix.format == Format::sliced_ell ? "sellValuesSize" : "nnz");
  other = view;
  if (view.matrix.format == Format::coo && view.minor) {
    std::swap(other.structure.major, other.structure.minor);
    if (kind != FaultKind::unsorted_rows && !other.fault())
      return "the row and column arrays are swapped: exchange them";
  }
  return general_advice(view, kind);
}

/// The headers ask for this, and do not say what happens without it.
void check_rising_indices(Inspection& inspection, const SparseView& view, const Operand& indices) {
  std::optional<std::array<Index, 3>> found;
  std::pair<Index, Index> last{-1, 0};
  contracts::Sparse of_blocks = view.matrix;
  of_blocks.block = {};
  contracts::for_each_entry(of_blocks, view.structure, [&](Index row, Index column, Index) {
    if (!found && row == last.first && column <= last.second) found = {row, last.second, column};
    last = {row, column};
  });
  if (!found) return;
  inspection.report_contents(indices, Rule::invalid_sparse_structure, [&, at = *found](Diagnosis& d) {
    d.severity = protocol::Severity::warning;
    d.headline = "needs the columns of each row to rise, and they do not";
    d.say("In row {} of {}, column {} comes before column {}, counting {}from 0.", at[0], view.matrix.name, at[1],
          at[2], view.matrix.block.area() > 1 ? "blocks " : "");
    d.fix = "sort the indices with cusparseXcsrsort and the values with cusparseGather, and add up repeated entries";
  });
}

void check_distinct_indices(Inspection& inspection, const SparseView& view, const Operand& indices) {
  std::optional<std::pair<Index, Index>> found;
  std::vector<Index> last_row(view.matrix.columns, -1);
  view.for_each_entry([&](Index row, Index column, Index) {
    if (std::exchange(last_row[column], row) == row && !found) found = {row, column};
  });
  if (!found) return;
  inspection.report_contents(indices, Rule::invalid_sparse_structure, [&, at = *found](Diagnosis& d) {
    d.severity = protocol::Severity::warning;
    d.headline = "needs each entry once, and does not add up repeated ones";
    d.say("Row {} of {} has column {} twice, counting from 0.", at.first, view.matrix.name, at.second);
    d.fix = "add up the repeated entries before the call";
  });
}

void report_fault(Inspection& inspection, const SparseView& view, const model::StructureFault& fault,
                  const std::string& member) {
  const contracts::Sparse& matrix = view.matrix;
  const Operand& array = *inspection.call.find(fault.kind == FaultKind::minor_index ? matrix.minor : matrix.major);
  const auto wide = valid_with_wide_indices(inspection, view);
  inspection.report_contents(array, wide ? Rule::type_mismatch : Rule::invalid_sparse_structure, [&](Diagnosis& d) {
    d.headline = matrix.any_order && matrix.minor.empty()
                     ? "is given an invalid sparse vector"
                     : fmt::format("is given an invalid {} matrix", format_name(matrix));
    d.say("In {}{}, {}.", array.name, member, fault.message);
    if (matrix.block.area() > 1) d.say("These count blocks of {} x {}.", matrix.block.rows, matrix.block.columns);
    const contracts::Formula& formula = inspection.call.formula;
    if (wide) {
      d.severity = protocol::Severity::error;
      explain_width(inspection.call, *wide, d);
    } else if (matrix.name == formula.result && !formula.pattern.counted_by.empty()) {
      d.fix = fmt::format("pass the offsets that {} wrote, with the same index base", formula.pattern.counted_by);
    } else {
      d.fix = advise_on_structure(inspection.call, view, fault.kind, d);
    }
  });
  inspection.refused = !matrix.goes_by_offsets || !fewer_entries(view, fault.kind);
}

void check_matrix(Inspection& inspection, const contracts::Sparse& matrix) {
  const Operand& major = *inspection.call.find(matrix.major);
  const Operand* minor = inspection.call.find(matrix.minor);
  const bool batched = major.cells.batch_stride != 0 || (minor != nullptr && minor->cells.batch_stride != 0);
  for (Index batch = 0; batch < (batched ? inspection.call.batches : 1) && !inspection.refused; ++batch) {
    const auto view = SparseView::of(inspection, matrix, batch);
    if (!view) continue;
    if (const auto fault = view->fault()) {
      report_fault(inspection, *view, *fault, batched ? fmt::format(" of problem {}", batch) : "");
      continue;
    }
    if (!batched) check_zeros_between_indices(inspection, *view);
    if (minor != nullptr && view->minor && matrix.needs_rising_indices) {
      check_rising_indices(inspection, *view, *minor);
    } else if (minor != nullptr && view->minor && matrix.needs_distinct_indices) {
      check_distinct_indices(inspection, *view, *minor);
    }
  }
}

}  // namespace

void check_sparse_structure(Inspection& inspection) {
  for (const contracts::Sparse* matrix : inspection.call.sparse_matrices()) check_matrix(inspection, *matrix);
}

}  // namespace plumbline::rules
