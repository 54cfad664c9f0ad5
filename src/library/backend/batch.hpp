// A batch as kernels see it, and where they leave their verdict on each member.
#pragma once

#include "library/backend/operands.hpp"

#include <bit>
#include <limits>

/// Marks a function that both the host and a GPU run.
#ifdef __CUDACC__
#define PLUMBLINE_PORTABLE __host__ __device__
#else
#define PLUMBLINE_PORTABLE
#endif

namespace plumbline::backend {

/// Member m is `first`, moved by m * stride elements. Any strides; those of an input may be 0.
template <class T> struct Members {
  Strided<T> first;
  Index count = 0;
  Index stride = 0;

  template <std::same_as<const T> Const> constexpr operator Members<Const>() const { return {first, count, stride}; }

  constexpr Strided<T> operator[](Index member) const {
    Strided<T> moved = first;
    moved.data += member * stride;
    return moved;
  }
};

enum class Cause : int {
  non_finite_a,  ///< At (row, column), like the next four.
  non_finite_b,
  not_symmetric,
  not_definite,   ///< The leading block that ends there is the first that is not definite.
  zero_diagonal,  ///< Of a triangle.
  singular,
  overflow,   ///< Of x, from finite input.
  underflow,  ///< Of x, so far that no digit is left.
};

struct MemberFailure {
  Index member = 0;
  Cause cause = Cause::singular;
  Index row = -1;
  Index column = -1;
};

/// All that the host reads if no member fails. It starts as zeros.
struct VerdictSummary {
  unsigned long long largest_bound;  ///< The bits of a double, which order as it does.
  unsigned long long failures;
  unsigned long long deferred;
  unsigned long long lost_rank;  ///< Of fits: the most by which a rank is below the full one.
};

/// A kernel gives each member one verdict, from any one thread. The lists fill in no particular order.
struct Verdicts {
  double* bounds;  ///< One for each member, as the lists have room for.
  MemberFailure* failures;
  Index* deferred;
  VerdictSummary* summary;

  /// x is written, and within this bound.
  PLUMBLINE_PORTABLE void vouch(Index member, double bound) const {
    bounds[member] = bound;
    raise_largest(bound);
  }

  /// The kernel fills the member's x with NaN.
  PLUMBLINE_PORTABLE void refuse(const MemberFailure& failure) const {
    vouch(failure.member, std::numeric_limits<double>::infinity());
    failures[next(summary->failures)] = failure;
  }

  /// A slower method is to give the verdict.
  PLUMBLINE_PORTABLE void defer(Index member) const { deferred[next(summary->deferred)] = member; }

  /// For a kernel that writes `bounds` itself, and reports once for many members.
  PLUMBLINE_PORTABLE void raise_largest(double bound) const {
    raise(summary->largest_bound, std::bit_cast<unsigned long long>(bound));
  }
  PLUMBLINE_PORTABLE void raise_lost_rank(int lost) const { raise(summary->lost_rank, lost); }

 private:
  PLUMBLINE_PORTABLE static void raise(unsigned long long& largest, unsigned long long value) {
#ifdef __CUDA_ARCH__
    // A stale value from the cache costs a needless update at worst.
    if (value > __ldca(&largest)) atomicMax(&largest, value);
#else
    unsigned long long seen = __atomic_load_n(&largest, __ATOMIC_RELAXED);
    while (value > seen &&
           !__atomic_compare_exchange_n(&largest, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      continue;
#endif
  }

  PLUMBLINE_PORTABLE static unsigned long long next(unsigned long long& counter) {
#ifdef __CUDA_ARCH__
    return atomicAdd(&counter, 1);
#else
    return __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
#endif
  }
};

}  // namespace plumbline::backend
