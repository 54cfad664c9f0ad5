// The table of vendor entry points that have a contract.
#pragma once

#include <span>

#include "checker/contracts/arguments.hpp"

namespace plumbline::contracts {

class Describer;

enum class Library : std::uint8_t { cublas, cusolver, cusparse };

/// Only a `compute` step is ever blamed. The others prepare one.
enum class Step : std::uint8_t { compute, size_query, analysis, update };

/// States what a routine requires of its arguments, which elements it touches and what it computes.
using Contract = void (*)(Describer&);

struct Routine {
  std::string_view symbol;  ///< "cublasDgemm_v2_64"
  std::string name;         ///< As in source: "cublasDgemm_64".
  std::string_view family;  ///< "gemm"
  Contract contract;
  Library library;
  Step step;
  bool legacy;  ///< From cublas.h: no handle, letters for enumerations, scalars by value.
  std::vector<Parameter> parameters;
  std::optional<Element> returns;       ///< Set if the result is the return value.
  const Routine* size_query = nullptr;  ///< Its "NAME.needed" parameters receive the sizes of the workspaces NAME.
};

std::span<const Routine> all_routines();
/// Null if the symbol has no contract.
const Routine* find_routine(std::string_view symbol);

}  // namespace plumbline::contracts
