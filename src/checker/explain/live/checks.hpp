// --show, --expect and --verify, as checks that run inside the program.
#pragma once

#include "checker/explain/arithmetic.hpp"
#include "checker/rules/check.hpp"

namespace plumbline::explain {

/// What only the layer can find out.
class Libraries {
 public:
  virtual ~Libraries() = default;
  virtual Settings settings(const Call& call) = 0;
  /// "cuBLAS 13.1.0"
  virtual std::string version(const Call& call) = 0;
  /// Null if there is none to use.
  virtual Gpu* gpu() = 0;
};

/// Those that the launcher's options ask for. They are to run ahead of the rules, so that they see refused calls too.
std::vector<std::unique_ptr<rules::Check>> requested_checks(Libraries& libraries);

}  // namespace plumbline::explain
