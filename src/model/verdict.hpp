// What `plumbline run` did with a call that it could have replaced.
#pragma once

#include <cstdint>

namespace plumbline::model {

/// Every verdict but the first leaves the call to the vendor.
enum class Verdict : std::uint8_t {
  replaced,
  no_faster,
  other_form,
  bad_arguments,
  bad_data,
  structure_unknown,
  structure_irregular,
  no_resources,
};

inline constexpr int verdict_count = static_cast<int>(Verdict::no_resources) + 1;

}  // namespace plumbline::model
