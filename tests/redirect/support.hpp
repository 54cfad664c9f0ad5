// What the scenarios share. Each is a correct use of the vendor's API, or one whose refusal is documented, and checks
// its own results, so it passes on the vendor's libraries alone just as it does under `plumbline run`.
#pragma once

#include <cuda_runtime_api.h>

#include <complex>
#include <functional>
#include <limits>
#include <source_location>
#include <vector>

#include "model/element.hpp"

namespace scenario {

using plumbline::model::Element;
using plumbline::model::Number;
using Values = std::vector<Number>;
using Where = std::source_location;

inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// A failure is printed, and makes the program's exit code 1.
void expect(bool holds, Where where = Where::current());
/// For a status of any of CUDA's libraries.
void succeeds(int status, Where where = Where::current());

/// Seeded. From `low` to `high`, both included.
int draw(int low, int high);
/// Never 0, and exact in every element type.
Number draw_number(Element element);
Values draw_values(Element element, int count);

/// Device memory, or with `on_host` the host's.
class Array {
 public:
  Array(Element element, const Values& values, bool on_host = false);
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array();

  template <class T> operator T*() const { return static_cast<T*>(data_); }
  /// Both wait for the whole device.
  void write(const Values& values) const;
  [[nodiscard]] Values read() const;
  /// To the type's precision, with NaN wherever `wanted` has it.
  void expect_values(const Values& wanted, Where where = Where::current()) const;

 private:
  Element element_;
  std::size_t count_;
  std::vector<Number> host_;
  void* data_ = nullptr;
};

/// A column-major matrix whose padding is NaN. A vector is one row, with its increment as leading dimension.
struct Table {
  Table(Element element, int height, int width, int leading_dimension);

  /// With a negative leading dimension, the columns run backwards.
  Number& operator()(int i, int j) { return cells[i + (ld > 0 ? j : j + 1 - columns) * ld]; }
  /// An element of op(this), for an operation numbered as the vendor's are.
  Number of(int op, int i, int j);

  int rows;
  int columns;
  int ld;
  Values cells;
};

/// A stream that is not ordered with the default one.
cudaStream_t new_stream();
/// Keeps the stream busy for long enough that work on any other stream would overtake it.
void stall(cudaStream_t stream);
/// Calls `queue`, and gives the graph of what it queued on the stream.
cudaGraphExec_t capture(cudaStream_t stream, const std::function<void()>& queue);

// blas.cpp
void band_products();
void long_band_product();
void additions();
void triangular_solves();
void large_solve();
void zero_pivots();
void blas_refusals();
void blas_stream_order();
void blas_graph();
void threads();
void destroyed_streams();
void device_reset();
void small_calls();
// solver.cpp
void least_squares();
void hard_least_squares();
void inner_calls();
// sparse.cpp
void sparse_products();
void sparse_iteration();
void sparse_rewrites();
void sparse_graph();
void sparse_other_forms();

}  // namespace scenario
