// --expect: what is to be said about a recorded call and the numbers that the user expected.
#pragma once

#include "checker/explain/expect/comparison.hpp"
#include "checker/protocol/finding.hpp"

namespace plumbline::explain {

struct Judgement {
  std::optional<protocol::Finding> finding{};  ///< Without its trace.
  std::string note{};                          ///< If there is no finding. It follows the call's name and place.
};

Judgement judge(Recording recording, Expected expected);

}  // namespace plumbline::explain
