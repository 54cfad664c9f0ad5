// The vocabulary that every part of the library shares.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <type_traits>

#define PLUMBLINE_API __attribute__((visibility("default")))

namespace plumbline {

/// Sizes, strides and positions. Positions count from 0.
using Index = std::int64_t;

/// The element types.
template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::complex<float>> ||
                 std::same_as<T, std::complex<double>>;

/// How a matrix lies in a flat array.
enum class Order { row_major, column_major };

/// The scalars of y = alpha A x + beta y. With beta = 0, y is not read; with alpha = 0, neither are A and x.
template <Scalar T> struct Scaling {
  T alpha = 1;
  T beta = 0;
};

}  // namespace plumbline
