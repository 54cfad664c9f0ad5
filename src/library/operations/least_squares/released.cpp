// The symbols that programs built with release 0.1.0 call. Its LeastSquaresInfo ends before error_bound, and the callee
// fills in the caller's memory, so these return a struct of that layout.
#include <plumbline/streaming.hpp>

namespace plumbline::released {

// NOLINTBEGIN(misc-use-internal-linkage): only old programs name these.
struct Info {
  explicit Info(LeastSquaresInfo& info)
      : rank(info.rank),
        condition(info.condition),
        residual_norm(info.residual_norm),
        residual_norms(std::move(info.residual_norms)),
        // Those programs may index a table by the route, and know no later one.
        route(std::min(info.route, Route::householder)) {}

  Index rank;
  double condition;
  double residual_norm;
  std::vector<double> residual_norms;
  Route route;
};

template <class T> struct Result : Info {
  explicit Result(LeastSquaresResult<Matrix<T>> result) : Info(result), x(std::move(result.x)) {}

  Matrix<T> x;
};

// `mangled` is T in a symbol, and `dense` the back reference to Dense<T>, which counts the names before it.
#define PLUMBLINE_KEEP(T, mangled, dense)                                                                             \
  PLUMBLINE_API Info least_squares(                                                                                   \
      const detail::Dense<T>& a, const detail::Dense<T>& b, const detail::Dense<T>& x,                                \
      const LeastSquaresOptions& options) __asm__("_ZN9plumbline6detail13least_squaresI" mangled                      \
                                                  "EENS_16LeastSquaresInfoERKNS0_5DenseIT_EE" dense dense             \
                                                  "RKNS_19LeastSquaresOptionsE");                                     \
  Info least_squares(const detail::Dense<T>& a, const detail::Dense<T>& b, const detail::Dense<T>& x,                 \
                     const LeastSquaresOptions& options) {                                                            \
    LeastSquaresInfo info = detail::least_squares(a, b, x, options);                                                  \
    return Info(info);                                                                                                \
  }                                                                                                                   \
  PLUMBLINE_API Result<T> solve(const StreamingLeastSquares<T>* problem, const LeastSquaresOptions& options) __asm__( \
      "_ZNK9plumbline21StreamingLeastSquaresI" mangled "E5solveERKNS_19LeastSquaresOptionsE");                        \
  Result<T> solve(const StreamingLeastSquares<T>* problem, const LeastSquaresOptions& options) {                      \
    return Result<T>(problem->solve(options));                                                                        \
  }

PLUMBLINE_KEEP(float, "f", "S7_")
PLUMBLINE_KEEP(double, "d", "S7_")
PLUMBLINE_KEEP(std::complex<float>, "St7complexIfE", "S9_")
PLUMBLINE_KEEP(std::complex<double>, "St7complexIdE", "S9_")
// NOLINTEND(misc-use-internal-linkage)

}  // namespace plumbline::released
