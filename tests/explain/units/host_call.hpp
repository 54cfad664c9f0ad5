// Calls on arrays in host memory, with arguments that are made up from a routine's parameters.
#pragma once

#include <list>
#include <map>
#include <random>

#include "checker/explain/reader.hpp"

namespace plumbline::explain {

class HostCall : public Reader {
 public:
  using Values = std::map<std::string_view, Index>;

  /// Integers and options that `values` lacks get small, valid ones. Arrays hold random numbers, on strong diagonals
  /// where the call divides, and have `spare` more elements than the call needs.
  HostCall(const contracts::Routine& routine, Values values, unsigned seed, Index spare = 0);

  [[nodiscard]] std::optional<Cells> read(const Footprint& cells, Space /*space*/) const override {
    return Cells{cells};
  }
  [[nodiscard]] ByteRange allocation(Address address) const override;

  Arguments arguments;

 private:
  void describe_sparse_product(const Values& values);
  void describe_sparse_vector(Index size);
  void allocate(Index spare);
  static void fill(const Call& call, const Operand& operand);

  std::list<std::vector<Number>> arrays_;
  std::mt19937 engine_;
};

/// With the values that make its call valid. Most routines with descriptors are left out.
std::vector<std::pair<const contracts::Routine*, HostCall::Values>> every_routine();

}  // namespace plumbline::explain
