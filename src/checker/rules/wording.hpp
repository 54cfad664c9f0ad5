// Phrases that several rules' reports share.
#pragma once

#include "checker/rules/inspection.hpp"

namespace plumbline::rules {

/// A matrix in a report is cut to this corner and these digits, which show its pattern and fit a terminal's line.
inline constexpr Index shown_order = 6;
inline constexpr int shown_digits = 3;

/// "A", or "A[3]" for a member of a pointer array, or "the pointer array A".
std::string name_of(const Operand& operand, Index part = 0);
/// "read" or "write".
std::string_view verb_for(const Operand& operand);
/// "10 x 2 with lddx = 1000", "300 elements with incx = 2".
std::string shape_of(const Call& call, const Operand& operand);
/// "A(3, 4)", "x[7]", "A(3, 4) of problem 2". Positions count from 0.
std::string cell_name(const Operand& operand, model::Position position);
/// The cell at `address`, which is in one of the operand's parts.
model::Position position_of(const Operand& operand, Address address);
/// "20 doubles", or "6 bytes" if that is no whole number of elements.
std::string amount(Index bytes, Element element);
/// " (fit.cpp:36)", or nothing if the allocation was not seen being made.
std::string made_at(Diagnosis& diagnosis, const state::Allocation& allocation);
/// The upper left corner of `matrix`, a line for each row. Cells that `read` lacks are in brackets.
std::string corner(const Snapshot& matrix, const Footprint& read);

/// If the call reads the cell although the mathematics has no need of it: why, and what to do about that.
std::optional<std::string> needless_read(const Call& call, const Operand& operand, model::Position position,
                                         Diagnosis& d);

/// Adds `name` = `value` to the diagnosis's changes, and gives it as text.
std::string propose(Diagnosis& diagnosis, const Call& call, std::string_view name, Index value);

}  // namespace plumbline::rules
