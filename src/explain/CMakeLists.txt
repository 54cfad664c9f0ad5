# What needs no running program. The launcher and the tests use it too.
add_library(plumbline_explain STATIC
  arithmetic.cpp grid.cpp matrix.cpp notation.cpp show.cpp
  expect/bases.cpp expect/chance.cpp expect/comparison.cpp expect/correction.cpp expect/judgement.cpp expect/mistakes.cpp
  expect/recording.cpp expect/replay.cpp expect/search.cpp
  verify/claim.cpp verify/conditioning.cpp verify/elimination.cpp verify/formula.cpp verify/linear.cpp
  verify/orthogonal.cpp verify/vectors.cpp verify/verification.cpp)
target_link_libraries(plumbline_explain PUBLIC plumbline_reference PRIVATE plumbline_lapack)
target_compile_options(plumbline_explain PRIVATE -O1)
set_source_files_properties(verify/linear.cpp PROPERTIES COMPILE_OPTIONS -O2)

add_library(plumbline_explain_checks STATIC checks.cpp)
target_link_libraries(plumbline_explain_checks PUBLIC plumbline_explain plumbline_rules)
target_compile_options(plumbline_explain_checks PRIVATE -O1)
