// What the tests of the C API share.
#pragma once

#include <plumbline/plumbline.h>

#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <memory>
#include <plumbline/matrix.hpp>

namespace c_test {

using Complex = std::complex<float>;
using Doubles = std::vector<double>;
using Sparse = std::unique_ptr<plumbline_sparse, decltype(&plumbline_sparse_destroy)>;

constexpr plumbline_scalar zero{0, 0};
constexpr plumbline_scalar one{1, 0};

template <class Container> plumbline_array vector(const Container& values) {
  return PLUMBLINE_VECTOR(values.data(), std::ssize(values));
}

template <class T> plumbline_array by_rows(const std::vector<T>& values, int64_t rows) {
  return PLUMBLINE_MATRIX(values.data(), rows, std::ssize(values) / rows, PLUMBLINE_ROW_MAJOR);
}

inline void expect_ok(plumbline_status status) { EXPECT_EQ(status, PLUMBLINE_OK) << plumbline_last_error(); }

inline void expect_failure(plumbline_status status, plumbline_status wanted, std::string_view phrase) {
  const std::string message = plumbline_last_error();
  EXPECT_EQ(status, wanted) << message;
  EXPECT_NE(message.find(phrase), std::string::npos) << message;
}

template <class... Parameters, class... Arguments>
Sparse made(plumbline_status (*make)(Parameters...), Arguments... arguments) {
  plumbline_sparse* result = nullptr;
  expect_ok(make(arguments..., &result));
  return {result, plumbline_sparse_destroy};
}

inline Doubles product(const Sparse& a, plumbline_form form, const Doubles& x, std::size_t rows) {
  Doubles y(rows, std::numeric_limits<double>::quiet_NaN());
  expect_ok(plumbline_multiply(one, a.get(), form, vector(x), zero, vector(y)));
  return y;
}

class CApi : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (on_gpu && plumbline_gpu_count() == 0) GTEST_SKIP() << "there is no GPU";
  }

  bool on_gpu = GetParam() == "gpu";
  plumbline_device device = on_gpu ? plumbline_gpu(0) : plumbline_cpu();
};

}  // namespace c_test
