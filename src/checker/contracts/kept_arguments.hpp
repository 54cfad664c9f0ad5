// The arguments of thousands of calls, in little memory. A loop's calls differ in a few pointers at most, and to touch
// fresh pages for a whole copy of each would take as long as to check it.
#pragma once

#include <unordered_map>

#include "checker/contracts/arguments.hpp"

namespace plumbline::contracts {

/// One call's, as their differences from another's.
class KeptArguments {
 public:
  KeptArguments() = default;
  /// `base` has as many arguments, of the same routine and pointer mode.
  KeptArguments(const Arguments& arguments, std::shared_ptr<const Arguments> base);

  [[nodiscard]] Arguments restored() const;

 private:
  std::shared_ptr<const Arguments> base_;
  std::vector<std::pair<std::size_t, Argument>> differences_;
};

class ArgumentKeeper {
 public:
  /// Calls with the same `kind` are likely to be alike. Nothing but the size of the result depends on that.
  KeptArguments keep(const Arguments& arguments, std::uint64_t kind);

 private:
  std::unordered_map<std::uint64_t, std::shared_ptr<const Arguments>> bases_;
};

}  // namespace plumbline::contracts
