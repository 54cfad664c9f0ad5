add_library(plumbline_rules STATIC
  check.cpp held_findings.cpp inspection.cpp moved_poison.cpp repair.cpp row_major.cpp sightings.cpp sparse_view.cpp wording.cpp
  aliased_operands.cpp
  band_layout.cpp
  failed_transfer.cpp
  ignored_failure.cpp
  invalid_argument.cpp
  invalid_sparse_structure.cpp
  lost_pivots.cpp
  misaligned.cpp
  non_finite.cpp
  not_converged.cpp
  out_of_bounds.cpp
  rejection.cpp
  short_workspace.cpp
  singular_matrix.cpp
  slow_call.cpp
  stale_analysis.cpp
  stream_race.cpp
  type_mismatch.cpp
  uninitialized_input.cpp
  use_after_free.cpp
  visible_poison.cpp
  wrong_memory_space.cpp
  wrong_triangle.cpp)
target_link_libraries(plumbline_rules PUBLIC plumbline_gain plumbline_state plumbline_reference)
target_compile_options(plumbline_rules PRIVATE -O1)
