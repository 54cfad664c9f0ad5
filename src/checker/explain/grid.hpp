// Matrices as text.
#pragma once

#include <functional>

#include "checker/explain/reader.hpp"

namespace plumbline::explain {

using CellText = std::function<std::string(Index row, Index column)>;

/// Aligned columns, a line for each row. A large matrix is cut to its corners, and only those cells are asked for.
std::string grid(Index rows, Index columns, const CellText& cell, std::string_view indent);

}  // namespace plumbline::explain
