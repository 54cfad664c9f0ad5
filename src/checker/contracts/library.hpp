// What the checker knows of one of the vendor's libraries without running it. Each folder in vendors/ defines one.
#pragma once

#include <array>
#include <span>

#include "checker/contracts/arguments.hpp"

namespace plumbline::contracts {

class Table;

/// How the values of one kind of option are written in source.
struct Enumeration {
  Kind kind;
  std::string_view prefix;
  Index first;
  std::array<std::string_view, 14> names;
};

struct Statuses {
  int not_initialized = 0;
  int invalid_value = 0;
  int execution_failed = 0;
  int not_supported = 0;
  std::span<const int> other_invalid{};  ///< These blame an argument too.
};

struct Library {
  std::string_view name;  ///< "cuBLAS"
  /// Adds its contracts and helpers.
  void (*declare)(Table& table);
  Statuses statuses{};
  std::span<const Enumeration> enumerations{};  ///< Those that differ from the dense libraries'.
  std::string_view pointer_mode_setter{};       ///< A call that sets the mode named by {}.
  std::string_view not_checked{};               ///< For `plumbline coverage`.
};

}  // namespace plumbline::contracts
