// A kernel is work that each back end does in its own way. Operations validate and normalise before they call one.
//
// Unless its comment says otherwise: no operand is empty, outputs overlap nothing, work is queued without waiting,
// sizes may pass 2^31, and the same inputs give the same bits.
#pragma once

#include "library/backend/buffer.hpp"
#include "library/backend/scalar.hpp"

namespace plumbline::backend {

template <class Signature> struct Kernel;

template <class Result, class... Parameters> struct Kernel<Result(Parameters...)> {
  using cpu = Result(Parameters...);
  using cuda = Result(backend::cuda::Context&, Parameters...);

  Result operator()(Backend& backend, Parameters... arguments) const {
    auto* const gpu = backend.context();
    return gpu != nullptr ? on_gpu(*gpu, arguments...) : on_cpu(arguments...);
  }

  cpu* on_cpu;
  cuda* on_gpu = nullptr;
};

}  // namespace plumbline::backend

/// Declares cpu::name<T>(parameters) and cuda::name<T>(context, parameters) for the back ends to define, and
/// name<T>(backend, parameters), which calls the right one.
#define PLUMBLINE_KERNEL(Result, name, ...)              \
  namespace cpu {                                        \
  template <class T> Result name(__VA_ARGS__);           \
  }                                                      \
  namespace cuda {                                       \
  template <class T> Result name(Context&, __VA_ARGS__); \
  }                                                      \
  template <class T> inline constexpr Kernel<Result(__VA_ARGS__)> name { cpu::name<T>, PLUMBLINE_IF_GPU(cuda::name<T>) }

/// The same for a kernel that has no element type.
#define PLUMBLINE_UNTYPED_KERNEL(Result, name, ...) \
  namespace cpu {                                   \
  Result name(__VA_ARGS__);                         \
  }                                                 \
  namespace cuda {                                  \
  Result name(Context&, __VA_ARGS__);               \
  }                                                 \
  inline constexpr Kernel<Result(__VA_ARGS__)> name { cpu::name, PLUMBLINE_IF_GPU(cuda::name) }

#if PLUMBLINE_HAS_GPU_BACKEND
#define PLUMBLINE_IF_GPU(code) code
#else
#define PLUMBLINE_IF_GPU(code)
#endif

/// Instantiates a back end's definition of a kernel. `side` is cpu or cuda.
#define PLUMBLINE_PROVIDE_FOR(side, name, T) template decltype(backend::name<T>)::side name<T>
/// For the two types that Wide yields.
#define PLUMBLINE_PROVIDE_WIDE(side, name)   \
  PLUMBLINE_PROVIDE_FOR(side, name, double); \
  PLUMBLINE_PROVIDE_FOR(side, name, std::complex<double>)
/// For every element type.
#define PLUMBLINE_PROVIDE(side, name)                     \
  PLUMBLINE_PROVIDE_FOR(side, name, float);               \
  PLUMBLINE_PROVIDE_FOR(side, name, std::complex<float>); \
  PLUMBLINE_PROVIDE_WIDE(side, name)
