// A chain of every queued operation, for the tests of threads, streams and graphs.
#pragma once

#include "library/support/placed.hpp"

namespace plumbline::test {

class Workload {
 public:
  Workload(Device device, Index n, Index sides);

  /// Queues the chain. Its operands include a reversed view and a transposed sparse matrix, which need scratch memory.
  void queue();
  /// Waits, then clears the result, so that the next one must come from new work.
  Table take_result();

 private:
  Placed<double> triangle_;
  Placed<double> b_;
  BandMatrix<double> band_;
  CsrMatrix<double> sparse_;
  Matrix<double> x_;
  Matrix<double> result_;
};

}  // namespace plumbline::test
