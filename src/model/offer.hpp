// A vendor's call that `plumbline run` offers to the library's kernels. The checker reads it, and the library's engine,
// a module that is loaded for that command only, runs it. Neither sees the other's code.
#pragma once

#include <variant>

#include "model/element.hpp"
#include "model/op.hpp"
#include "model/verdict.hpp"

namespace plumbline::model::offer {

struct Scalar {
  Address address = 0;
  /// Nothing if it lies on a GPU, where kernels read it in the stream's order.
  std::optional<Number> value;
};

/// y = alpha op(A) x + beta y.
struct BandProduct {
  Address array;  ///< LAPACK's band array.
  Index lower;
  Index upper;
  Index leading_dimension;
  Footprint a;
  Op op;
  Footprint x;
  Footprint y;
  Scalar alpha;
  Scalar beta;
};

/// c = the sum of the terms.
struct Sum {
  struct Term {
    Number scalar;
    Footprint matrix;  ///< It may be invalid if the scalar is 0.
    Op op;
  };
  Term first;
  Term second;
  Footprint c;
};

/// op(A) X = alpha B or X op(A) = alpha B, in place.
struct TriangularSolve {
  Footprint a;
  bool lower;
  bool unit;
  Op op;
  bool from_right;
  Scalar alpha;
  Footprint b;
};

/// As gels.
struct LeastSquares {
  Footprint a;
  Footprint b;
  Footprint x;
  Address info;        ///< An int on the device.
  Address iterations;  ///< An int on the host.
};

/// y = alpha A x + beta y for a CSR matrix. The arrays' sizes agree, and y overlaps no other.
struct SparseProduct {
  int base;
  Footprint offsets;
  Footprint indices;
  Footprint values;
  Footprint x;
  Footprint y;
  Scalar alpha;
  Scalar beta;
  bool always;  ///< Whatever the rows' lengths.
  bool capturing;
};

/// No operand is empty.
struct Work {
  Element element;
  std::variant<BandProduct, Sum, TriangularSolve, LeastSquares, SparseProduct> operation;
};

/// A stream of the thread's current context.
struct Queue {
  int gpu = -1;  ///< -1 for the CPU device.
  Address stream = 0;
  bool capturing = false;
};

/// The kernels that are slow to load.
enum class Kernels : std::uint8_t { band_product, least_squares };

/// What the engine exports as `plumbline_engine`.
struct Engine {
  /// Does the slow part of a first call in advance. It queues nothing on the program's streams.
  void (*prepare)(int gpu, Kernels kernels);
  /// Any verdict but `replaced` leaves the program's memory as it was. If a failure makes that impossible, it throws.
  Verdict (*run)(const Work& work, const Queue& queue);
};

}  // namespace plumbline::model::offer
