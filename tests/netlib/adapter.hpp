// What the two adapters share. They are preloaded into netlib's test programs, and answer its Fortran calls with the
// library on the device that PLUMBLINE_NETLIB_DEVICE names. An exception ends the program, which fails the test.
#pragma once

#include <plumbline/plumbline.hpp>

#include <cstdlib>
#include <iostream>
#include <map>

namespace plumbline::netlib {

inline Device device() {
  const char* name = std::getenv("PLUMBLINE_NETLIB_DEVICE");
  return name != nullptr && std::string_view(name) == "gpu" ? Device::gpu() : Device::cpu();
}

/// The counts are printed at exit, as proof of who answered.
inline void count_call(std::string_view routine) {
  static struct Counts : std::map<std::string_view, int> {
    ~Counts() {
      for (const auto& [name, calls] : *this) std::cerr << name << ": " << calls << " calls on " << place << '\n';
    }
    std::string place = device().name();
  } counts;
  ++counts[routine];
}

/// A Fortran array, copied to the device whole, so that the library sees the caller's strides and the program sees any
/// write between the elements.
template <class T> class Mirror {
 public:
  Mirror(T* host, Index size) : host_(view(Device::cpu(), host, size)), copy_(device(), host_) {}

  T* data() { return copy_.data(); }
  MatrixView<T> matrix(Index rows, Index columns, Index leading_dimension) {
    return view(device(), data(), rows, columns, Order::column_major, leading_dimension);
  }
  /// With a negative increment, the first element is the last in memory.
  VectorView<T> vector(Index size, Index increment) {
    return view(device(), data() + (increment < 0 ? (1 - size) * increment : 0), size, increment);
  }
  /// Inputs go back too, since the programs check that they have not changed.
  void write_back() const { copy(copy_, host_); }

 private:
  VectorView<T> host_;
  Vector<T> copy_;
};

template <class A> A with_operation(char operation, const A& a) {
  if (operation == 'N') return a;
  return operation == 'T' ? transposed(a) : adjoint(a);
}

}  // namespace plumbline::netlib

#define PLUMBLINE_FOR_EACH_PREFIX(APPLY) \
  APPLY(s, float) APPLY(d, double) APPLY(c, std::complex<float>) APPLY(z, std::complex<double>)
