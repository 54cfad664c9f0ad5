// The members of a batch that its kernel leaves to the least squares of one problem.
#pragma once

#include "library/operations/batch/outcome.hpp"
#include "library/operations/batch/stack.hpp"

namespace plumbline::detail {

/// A validated call, and the places of its results on the device.
template <class T> struct BatchFit {
  const Stack<T>& a;
  const Stack<T>& b;
  const Stack<T>& x;
  double tolerance;
  double* ranks;
  double* residual_norms;
  BatchOutcome& outcome;
};

/// Gives these members their results and verdicts, and returns the lowest of their ranks. Waits.
template <class T> Index fit_singly(const BatchFit<T>& fit, std::span<const Index> indices);

}  // namespace plumbline::detail
