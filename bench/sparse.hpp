// What the sparse problems share: their matrix on the device, and the vendor's ways that Vendor does not have.
#pragma once

#include "patterns.hpp"
#include "platform.hpp"

namespace plumbline::bench {

/// A square CSR matrix that both sides can read.
template <class T, class I = std::int32_t> class DeviceCsr {
 public:
  DeviceCsr(const std::vector<I>& offsets, const std::vector<I>& columns, const MatrixView<T>& values)
      : values_(values), offsets_(upload(offsets)), columns_(upload(columns)) {}

  [[nodiscard]] SparseArrays<T> arrays() {
    return {offsets_.size() - 1, values_.rows(), sizeof(I) == 8, offsets_.data(), columns_.data(), values_.data()};
  }
  /// Analyses it anew.
  [[nodiscard]] CsrMatrix<T> view() {
    const SparseArrays<T> a = arrays();
    return CsrMatrix<T>::view(values_.device(), a.rows, a.rows, a.entries, static_cast<const I*>(a.offsets),
                              static_cast<const I*>(a.columns), a.values);
  }
  /// Of the matrix and of this many vectors.
  [[nodiscard]] double bytes(Index vectors) const {
    const double rows = offsets_.size() - 1;
    return static_cast<double>(values_.rows()) * (sizeof(T) + sizeof(I)) + rows * (vectors * sizeof(T) + sizeof(I));
  }

 private:
  // A Vector's bytes are copied as they are, so one of reals can carry indices.
  using Carrier = std::conditional_t<sizeof(I) == 4, float, double>;

  [[nodiscard]] Vector<Carrier> upload(const std::vector<I>& indices) const {
    return {values_.device(), std::span(reinterpret_cast<const Carrier*>(indices.data()), indices.size())};
  }

  MatrixView<T> values_;
  Vector<Carrier> offsets_;
  Vector<Carrier> columns_;
};

/// y = A x by each of the vendor's algorithms, for 32-bit indices. x and y have the same layout.
template <class T>
std::map<std::string, Run> gpu_sparse_columns(const Platform& platform, const SparseArrays<T>& a,
                                              const MatrixView<T>& x, const MatrixView<T>& y);
template <class T> Run eigen_sparse_columns(const SparseArrays<T>& a, const MatrixView<T>& x, const MatrixView<T>& y);

/// Level 1 of BLAS on vectors of one length, with scalars on the host.
template <class T> struct VectorRoutines {
  std::function<T(const T* x, const T* y)> dot;
  std::function<void(T alpha, const T* x, T* y)> axpy;
  std::function<void(T alpha, T* x)> scal;
};

template <class T> VectorRoutines<T> gpu_vector_routines(const Platform& platform, Index length);

}  // namespace plumbline::bench

/// Instantiates a function template for the four element types.
#define PLUMBLINE_FOR_EACH_TYPE(name)                                     \
  template decltype(name<float>) name<float>;                             \
  template decltype(name<double>) name<double>;                           \
  template decltype(name<std::complex<float>>) name<std::complex<float>>; \
  template decltype(name<std::complex<double>>) name<std::complex<double>>
