// Solves with one matrix: by its first factors if they can vouch for a digit, else by better ones.
#pragma once

#include "library/operations/checks.hpp"
#include "library/operations/square/refine.hpp"

#include <plumbline/solve.hpp>

#include <mutex>

namespace plumbline::detail {

class Factorization {
 public:
  Factorization() = default;
  Factorization(const Factorization&) = delete;
  Factorization& operator=(const Factorization&) = delete;
  virtual ~Factorization() = default;
};

namespace square {

/// Of the user's element type.
struct Format {
  template <class T> static constexpr Format of() {
    using Limits = std::numeric_limits<backend::Real<T>>;
    return {Limits::epsilon(), Limits::denorm_min(), Limits::min() / Limits::epsilon(), Limits::max()};
  }

  double epsilon;
  double least;
  double unharmed;  // From this size of a vector on, underflow in its other elements is far below its last digit.
  double most;
};

template <class W> struct Answer {
  SolveInfo info;
  Temporary<W> x;  // On the solver's back end. It may have columns to spare.
};

template <class W> class Solver final : public Factorization {
 public:
  /// Queues the factorisation. `a` is not empty, and must last until the first solve has returned. For `room`, see
  /// Scaled.
  Solver(Backend& backend, In<W> a, Temporary<W> room, Structure structure, Format format, Memory memory);

  /// b has any strides, and the first time it may have no columns. Waits, and throws all that is wrong with the matrix,
  /// with b or with x. After the first call, which is alone, threads may make others at once.
  Answer<W> solve(const Checks& checks, Form form, In<W> b) const;

  [[nodiscard]] Backend& backend() const { return first_->backend(); }
  [[nodiscard]] bool is_lost() const { return first_->is_lost(); }

 private:
  /// Factors, and how good they are for A or for its transpose.
  struct Choice {
    std::shared_ptr<const Scaled<W>> factors;
    backend::Conditioning conditioning;
  };

  void check_matrix(const Checks& checks) const;
  /// Column by column, on the host.
  [[nodiscard]] std::vector<W> original() const;
  /// For first factors that cannot converge. Throws if no others can.
  [[nodiscard]] Choice improve(const Checks& checks, Form form, backend::Conditioning conditioning) const;
  [[nodiscard]] Answer<W> finish(const Checks& checks, const Choice& choice, Form form, In<W> b,
                                 Refined<W> refined) const;

  Format format_;
  Memory memory_;
  std::shared_ptr<const Scaled<W>> first_;
  mutable In<W> source_;         // Until the first solve has looked at it.
  mutable std::vector<W> kept_;  // The original, if scaling has lost some of it.
  mutable std::mutex mutex_;
  mutable Choice choices_[2];  // By `transposed`, once known.
};

}  // namespace square
}  // namespace plumbline::detail
