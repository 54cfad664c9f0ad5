// Runs variants of a recorded call on the CPU reference.
#pragma once

#include "checker/explain/expect/bases.hpp"
#include "checker/explain/expect/mistakes.hpp"

namespace plumbline::explain {

/// What a call left in one operand.
struct Outcome {
  Operand operand;
  std::vector<Number> values;  ///< As in Output.
  Bases bases{};
};

class Replay : private Reader {
 public:
  explicit Replay(Recording recording);

  /// The recorded call, on the copy of its memory.
  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] const Arithmetic& arithmetic() const { return arithmetic_; }
  [[nodiscard]] Outcome outcome_of(const Call& call, Output output) const;
  [[nodiscard]] Index room(const Operand& operand) const;

  /// Nothing if the variant is not valid, or touches memory that was not recorded. A seed other than 0 moves each input
  /// by about a unit in its last place first.
  std::optional<Outcome> run(const Variant& variant, std::size_t operand, unsigned seed = 0);

 private:
  [[nodiscard]] std::optional<Cells> read(const Footprint& cells, Space space) const override;
  [[nodiscard]] ByteRange allocation(Address address) const override;

  [[nodiscard]] Address translated(Address address) const;
  [[nodiscard]] Arguments translated(Arguments arguments) const;
  [[nodiscard]] bool is_safe(const Call& call) const;
  bool repack(Arguments& arguments, const model::Packing& packing);
  void perturb(const Call& call, unsigned seed) const;

  std::vector<Recording::Region> regions_;
  std::vector<char> repacked_;
  Call call_;
  Arithmetic arithmetic_;
};

}  // namespace plumbline::explain
