// The benchmark's results as text and as JSON.
#pragma once

#include "measure.hpp"

namespace plumbline::bench {

struct Row {
  Problem problem;
  Measurement measured{};
  std::string failure{};  ///< What was thrown, if anything.

  /// It ran, and gave the right answer.
  [[nodiscard]] bool right() const { return failure.empty() && measured.error < measured.error_limit; }
  /// What the target's ratio is compared with; 0 if that was not measured.
  [[nodiscard]] double ratio() const;
  [[nodiscard]] bool met() const;
};

void print_heading(const Platform& platform, const Ceilings& ceilings);
void print_row(const Row& row);
/// The worst points of a sweep, then a line for each operation.
void print_sweep(std::vector<Row> rows, int worst);

void write_json(std::ostream& out, const Platform& platform, const Ceilings& ceilings, const std::vector<Row>& rows);

}  // namespace plumbline::bench
