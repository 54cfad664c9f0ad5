// When iterative refinement ends, and whether its result can be trusted.
#pragma once

#include <vector>

namespace plumbline::detail::lstsq {

/// What one step did to one right-hand side. Lengths of x are taken with the columns of A scaled to length 1.
struct Step {
  double correction;  // |dx|, or a bound on it
  double image;       // |A dx|
  double solution;    // |x + dx|
  double residual;    // The least |b - A x|
};

class Convergence {
 public:
  struct Terms {
    double precision;    // The epsilon of the caller's element type.
    double condition;    // Of A.
    double contraction;  // A bound on the next error over the last correction.
    bool precise;        // Residuals are extra-precise.
  };

  explicit Convergence(Terms terms) : terms_(terms) {}

  /// Takes a step for each right-hand side, and says whether another can help.
  bool continues_after(const std::vector<Step>& steps);
  /// At the end: every solution is as accurate as the residuals allow.
  [[nodiscard]] bool succeeded() const;
  /// At the end: corrections that add up to this length are more than their own noise.
  [[nodiscard]] bool stands_clear(std::size_t column, double length) const;
  [[nodiscard]] const Step& last_step(std::size_t column) const { return histories_[column].last; }
  [[nodiscard]] int steps_taken() const { return steps_taken_; }

 private:
  /// Of one right-hand side.
  struct History {
    Step last;
    double least_correction;
    double least_image;
    bool converged;
    bool stalled;
  };

  [[nodiscard]] bool has_converged(const Step& step) const;

  Terms terms_;
  std::vector<History> histories_;
  int steps_taken_ = 0;
};

}  // namespace plumbline::detail::lstsq
