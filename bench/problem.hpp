// What the benchmark can measure, in the terms of BLAS. A row-major operand is the transposed view of a column-major
// one, so the operations and sides below cover both layouts.
#pragma once

#include <plumbline/plumbline.hpp>

#include <string>
#include <string_view>
#include <variant>

namespace plumbline::bench {

enum class Op : char { none = 'N', transpose = 'T', adjoint = 'C' };

struct LeastSquares {
  Index rows;
  Index columns;
  Index sides = 1;
  double condition = 0;  ///< Beyond the cure of scaling; 0 for a plain random matrix.
  Order order = Order::column_major;
};

/// Many least-squares problems of one shape.
struct BatchFit {
  Index count;
  LeastSquares member;
};

/// Block by block from pinned host memory.
struct Streaming {
  Index rows;
  Index columns;
  Index block_rows;
  double condition = 0;  ///< As for LeastSquares.
};

struct Solve {
  Index order;
  Index sides;
  Triangle triangle = Triangle::lower;
  Op op = Op::none;
  Side side = Side::left;
  Diagonal diagonal = Diagonal::stored;
};

/// A whole solve of one dense matrix, with its bound.
struct SquareSolve {
  Index order;
  Index sides = 1;
  bool is_definite = false;
};

struct BandProduct {
  Index order;
  Bandwidths band;
  Op op = Op::none;
  bool accumulates = false;
};

/// A whole solve of a well-conditioned band, with its bound.
struct BandSolve {
  Index order;
  Bandwidths band;
  Index sides = 1;
  bool is_dominant = true;  ///< If not, the diagonal's neighbours are larger than it is.
};

/// The result is rows x columns.
struct Transpose {
  enum class Form { copy, sum, in_place };

  Index rows;
  Index columns;
  Form form = Form::copy;
  Op op = Op::transpose;
};

struct SparseProduct {
  enum class Pattern { five_point, twenty_seven_point, power_law, scattered, banded, seven_point };

  Pattern pattern;
  Index size;        ///< The side of a stencil's grid; otherwise the number of rows.
  Index length = 0;  ///< Scattered and banded rows have this many entries or one more.
  Op op = Op::none;
  bool wide = false;  ///< 64-bit indices.
};

/// A sparse matrix, which is not transposed and has 32-bit indices, times a dense one.
struct SparseColumns {
  SparseProduct matrix;
  Index columns;
  Order order;
};

/// One iteration, on a stencil's Laplacian.
struct ConjugateGradient {
  SparseProduct stencil;
};

/// Many square systems of one order.
struct BatchSolve {
  enum class Kind { general, positive_definite, triangular };

  Kind kind;
  Index count;
  Index order;
  Index sides = 1;
};

/// The prefixes of BLAS.
enum class Type : char { real32 = 's', real64 = 'd', complex32 = 'c', complex64 = 'z' };

/// At least `ratio` times the vendor's speed, or at most `ratio` times the floor's time.
struct Target {
  enum class Against { vendor, floor };

  Against against;
  double ratio;
};

using Operation = std::variant<LeastSquares, BatchFit, Streaming, Solve, BandProduct, Transpose, SparseProduct,
                               SparseColumns, ConjugateGradient, SquareSolve, BatchSolve, BandSolve>;

struct Problem {
  std::string name;
  Operation operation;
  Target target;
  Type type = Type::real64;
  Index padding = 0;  ///< Added to every leading dimension.
};

/// What the names of its rows begin with.
std::string_view name_of(const Operation& operation);

/// Every parameter, in one line.
std::string describe(const Problem& problem);

/// The rows of the speed table. For the CPU they are scaled down, and have its own targets.
std::vector<Problem> table(bool on_gpu);

/// A sweep draws either the five operations that `plumbline run` takes over, or whole solves and what goes with them.
enum class Sweep { five_operations, whole_solves };

/// Point `index` of a sweep for cliffs: any operation, type, shape and option. It depends on nothing else.
Problem sweep_point(Sweep sweep, std::uint64_t seed, int index, bool on_gpu);

}  // namespace plumbline::bench
