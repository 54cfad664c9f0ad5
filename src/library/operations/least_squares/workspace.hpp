// Where the steps of least squares run. Everything but A is held in W, which is double or complex double.
#pragma once

#include "library/backend/elementwise.hpp"
#include "library/backend/least_squares.hpp"
#include "library/backend/product.hpp"
#include "library/backend/triangular.hpp"
#include "library/operations/layout.hpp"

#include <limits>

namespace plumbline::detail::lstsq {

using backend::Buffer;
using backend::Memory;
using backend::Temporary;

/// Of double.
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

template <class W> backend::Triangular<W> upper(In<W> r) { return {r, false, false}; }

/// One back end's kernels, and matrices in its memory.
template <class W> class Algebra {
 public:
  explicit Algebra(Backend& backend) : backend_(&backend) {}
  static Algebra host() { return Algebra(backend::cpu_backend()); }

  [[nodiscard]] Backend& backend() const { return *backend_; }

  // The kernels of these names.
  void add(W alpha, In<W> a, W beta, In<W> b, Out<W> c) const { backend::add<W>(*backend_, alpha, a, beta, b, c); }
  void widen(In<W> a, const double* row_scale, const double* column_scale, Out<W> out) const {
    backend::widen<W>(*backend_, a, row_scale, column_scale, out);
  }
  void multiply(W alpha, In<W> a, In<W> b, W beta, Out<W> c) const {
    backend::multiply<W>(*backend_, alpha, a, b, beta, c);
  }
  void solve(backend::Triangular<W> t, W alpha, In<W> b, Out<W> x) const {
    backend::solve_triangular<W>(*backend_, t, alpha, b, x, {});
  }
  void gram(In<W> a, In<W> b, Out<W> products, double* squares) const {
    backend::gram<W>(*backend_, a, b, products, squares);
  }
  [[nodiscard]] bool cholesky(Out<W> a, double shift) const { return backend::cholesky<W>(*backend_, a, shift); }

  /// Rows to work on at a time. A GPU wants few launches, and the CPU a chunk that stays in its last cache.
  [[nodiscard]] Index rows_per_chunk(Index columns) const {
    const Index elements = (backend_->gpu_index() >= 0 ? 128 << 20 : 16 << 20) / sizeof(W);
    return std::max(columns, elements / std::max<Index>(columns, 1));
  }

  /// Not yet written.
  [[nodiscard]] Temporary<W> matrix(Index rows, Index columns) const { return {*backend_, rows, columns}; }

  [[nodiscard]] Temporary<W> zeros(Index rows, Index columns) const {
    Temporary<W> result = matrix(rows, columns);
    assign(result, result, 0);
    return result;
  }

  [[nodiscard]] Temporary<W> identity(Index order) const {
    Temporary<W> result = zeros(order, order);
    fill({result.data, order, 1, order + 1}, 1);
    return result;
  }

  /// Any strides.
  void fill(Out<W> target, W value) const {
    const Buffer<W> source(*backend_, std::span<const W>(&value, 1));
    assign(target, {source.data(), target.rows, target.columns, 0, 0});
  }

  [[nodiscard]] Temporary<W> copy(In<W> source) const {
    Temporary<W> result = matrix(source.rows, source.columns);
    assign(result, source);
    return result;
  }

  [[nodiscard]] Temporary<W> product(In<W> a, In<W> b) const {
    Temporary<W> result = matrix(a.rows, b.columns);
    multiply(1, a, b, 0, result);
    return result;
  }

  void assign(Out<W> target, In<W> source, W alpha = 1) const { detail::assign<W>(*backend_, target, source, alpha); }

  [[nodiscard]] Temporary<W> from_host(const Temporary<W>& source) const {
    Temporary<W> result = matrix(source.rows, source.columns);
    backend_->upload(result.data, source.data, bytes(source));
    return result;
  }

  [[nodiscard]] Buffer<double> from_host(const std::vector<double>& values) const { return {*backend_, values}; }

  /// Waits.
  [[nodiscard]] Temporary<W> to_host(In<W> source) const {
    const Input<W> packed(*backend_, source, Layout::contiguous);
    Temporary<W> result = host().matrix(source.rows, source.columns);
    if (!result.empty()) backend_->download(result.data, packed.data, bytes(source));
    return result;
  }

  /// The `count` numbers that write(pointer) has a kernel store. Waits.
  template <class Write> [[nodiscard]] std::vector<double> collect(Index count, const Write& write) const {
    constexpr Index most_shared = 4096;
    const Buffer<double> values(*backend_, count, count <= most_shared ? Memory::shared : Memory::scratch);
    write(values.data());
    if (count > most_shared) return values.to_host();
    backend_->wait();
    return {values.data(), values.data() + count};
  }

  /// Waits.
  [[nodiscard]] std::vector<double> column_squares(In<W> a) const {
    return collect(a.columns, [&](double* squares) { backend::column_squares<W>(*backend_, a, squares); });
  }

  /// The squared lengths of the columns of diag(scales) a, for scales in this back end's memory. Waits.
  [[nodiscard]] std::vector<double> scaled_squares(In<W> a, const double* scales) const {
    const Temporary<W> scaled = matrix(a.rows, a.columns);
    widen(a, scales, nullptr, scaled);
    return column_squares(scaled);
  }

 private:
  static std::size_t bytes(In<W> a) { return a.rows * a.columns * sizeof(W); }

  Backend* backend_;
};

/// Up to these sizes, the host ends the algebra on a factor before a GPU has launched its kernels.
template <class W> inline constexpr Index largest_host_order = backend::is_complex<W> ? 80 : 128;
inline constexpr Index most_host_unknowns = 2048;

/// The device makes the passes over A. The algebra on factors of the given order runs there too, unless they are small.
template <class W> class Workspace {
 public:
  Workspace(Backend& backend, Index order, Index right_hand_sides)
      : device(backend),
        factors(order <= largest_host_order<W> && order * right_hand_sides <= most_host_unknowns ? Algebra<W>::host()
                                                                                                 : device) {}
  /// With everything in one place.
  explicit Workspace(Algebra<W> algebra) : device(algebra), factors(algebra) {}

  /// A matrix that both `device` and `factors` can use, with hand_over() in between.
  [[nodiscard]] Temporary<W> common(Index rows, Index columns) const {
    return {device.backend(), rows, columns, split() ? Memory::shared : Memory::scratch};
  }

  /// Lets `factors` use what `device` has been told to write.
  void hand_over() const {
    if (split()) device.backend().wait();
  }

  /// A matrix of `factors`, in the device's own memory.
  [[nodiscard]] Temporary<W> to_device(const Temporary<W>& source) const {
    return split() ? device.from_host(source) : device.copy(source);
  }

  Algebra<W> device;
  Algebra<W> factors;

 private:
  [[nodiscard]] bool split() const { return &factors.backend() != &device.backend(); }
};

}  // namespace plumbline::detail::lstsq
