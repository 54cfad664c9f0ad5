// The C API, for C11 and C++. docs/c-and-fortran.md has examples.
//
// Arrays may be on the host whatever the device: they are copied to the GPU and back. Arrays that are already in GPU
// or managed memory are used in place. A function that fails returns a status, and plumbline_last_error() says why.
#pragma once

// NOLINTBEGIN(modernize-*): this header is C
#include <stdint.h>

#ifdef __cplusplus
#include <complex>
extern "C" {
#endif

#define PLUMBLINE_EXPORT __attribute__((visibility("default")))
#define PLUMBLINE_CHECKED __attribute__((visibility("default"), warn_unused_result))

/// The numbers are permanent, and are those of plumbline::ErrorCode.
typedef enum plumbline_status {
  PLUMBLINE_OK = 0,
  PLUMBLINE_INVALID_ARGUMENT = 1,
  PLUMBLINE_SHAPE_MISMATCH = 2,
  PLUMBLINE_DEVICE_MISMATCH = 3,
  PLUMBLINE_OVERLAP = 4,
  PLUMBLINE_NEVER_WRITTEN = 5,
  PLUMBLINE_INVALID_STRUCTURE = 6,
  PLUMBLINE_SINGULAR = 7,
  PLUMBLINE_NON_FINITE = 8,
  PLUMBLINE_OUT_OF_MEMORY = 9,
  PLUMBLINE_OUT_OF_BOUNDS = 10,
  PLUMBLINE_NO_DEVICE = 11,
  PLUMBLINE_DEVICE_FAILURE = 12,
  PLUMBLINE_NOT_POSITIVE_DEFINITE = 13,
  PLUMBLINE_NOT_CONVERGED = 14,
  PLUMBLINE_BAD_FILE = 15
} plumbline_status;

/// The message of this thread's latest failure, valid until its next; "" if there has been none.
PLUMBLINE_EXPORT const char* plumbline_last_error(void);
/// For example "0.1.0".
PLUMBLINE_EXPORT const char* plumbline_version(void);

// Devices

/// Make one with the functions below. It needs no release.
typedef struct plumbline_device {
  int kind;
  int index;
  void* stream;
} plumbline_device;

/// GPU 0 if there is one, else the CPU. On these three devices every call waits for its result.
PLUMBLINE_EXPORT plumbline_device plumbline_automatic(void);
PLUMBLINE_EXPORT plumbline_device plumbline_cpu(void);
PLUMBLINE_EXPORT plumbline_device plumbline_gpu(int index);
/// A GPU with your cudaStream_t. A call whose arrays are all on the GPU is only queued, unless it returns numbers
/// on the host, as a fit and a solve with a bound do.
PLUMBLINE_EXPORT plumbline_device plumbline_gpu_stream(int index, void* stream);
PLUMBLINE_EXPORT int plumbline_gpu_count(void);
/// Waits for queued work, and reports the first fault that the work found in its data.
PLUMBLINE_CHECKED plumbline_status plumbline_synchronize(plumbline_device device);

// Arrays. No two enumerations share a number, so that one passed for another is refused.

typedef enum plumbline_type {
  PLUMBLINE_FLOAT = 65,
  PLUMBLINE_DOUBLE = 66,
  PLUMBLINE_COMPLEX_FLOAT = 67,
  PLUMBLINE_COMPLEX_DOUBLE = 68,
  PLUMBLINE_INT32 = 69,  ///< This and the next are for offsets and indices.
  PLUMBLINE_INT64 = 70
} plumbline_type;

typedef enum plumbline_order { PLUMBLINE_ROW_MAJOR = 75, PLUMBLINE_COLUMN_MAJOR = 76 } plumbline_order;

/// Describes memory that you own. A vector is a matrix of one column.
typedef struct plumbline_array {
  const void* data;
  int64_t rows;
  int64_t columns;
  int64_t leading_dimension;  ///< Elements from the start of one row to the next, or of one column, as `order` says.
  plumbline_type type;
  plumbline_order order;
  int conjugated;  ///< If not 0, the elements are read as their conjugates. Not for outputs.
} plumbline_array;

/// An array without padding. The macros below call this with the type that the pointer has.
#if __GNUC__ >= 11
__attribute__((access(none, 2)))  // or GCC warns that an output is read before it is written
#endif
PLUMBLINE_EXPORT plumbline_array plumbline_matrix(plumbline_type type, const void* data, int64_t rows, int64_t columns,
                                                  plumbline_order order);
#define PLUMBLINE_MATRIX(data, rows, columns, order) \
  plumbline_matrix(PLUMBLINE_TYPE_OF(data), data, rows, columns, order)
#define PLUMBLINE_VECTOR(data, size) PLUMBLINE_MATRIX(data, size, 1, PLUMBLINE_COLUMN_MAJOR)

/// The same memory, seen as the transpose or the conjugate transpose.
PLUMBLINE_EXPORT plumbline_array plumbline_transposed(plumbline_array a);
PLUMBLINE_EXPORT plumbline_array plumbline_adjoint(plumbline_array a);

/// With real arrays, `imaginary` must be 0.
typedef struct plumbline_scalar {
  double real;
  double imaginary;
} plumbline_scalar;

PLUMBLINE_EXPORT plumbline_scalar plumbline_real(double value);

// Dense operations. The arrays of one call have one type, and the output comes last.

typedef struct plumbline_fit {
  int64_t rank;
  double condition;      ///< An estimate, for the scaled A at that rank.
  double residual_norm;  ///< |b - A x|; for several right-hand sides, the Frobenius norm.
  char route[24];        ///< How it was solved, such as "gram".
  /// max |x - x*| <= error_bound * max |x| for each right-hand side, where x* is the exact solution. May be infinite.
  double error_bound;
  double uncut_condition;  ///< `condition` with no singular value cut.
} plumbline_fit;

// The symbol without the suffix serves programs that were built for a plumbline_fit that ends at `route`.
#define plumbline_least_squares plumbline_least_squares_v2

/// Writes the x of least norm among those that minimise |b - A x|, for any shape and rank. `rank_tolerance` may be
/// null for the default, and `fit` may be null.
PLUMBLINE_CHECKED plumbline_status plumbline_least_squares(plumbline_device device, plumbline_array a,
                                                           plumbline_array b, plumbline_array x,
                                                           const double* rank_tolerance, plumbline_fit* fit);

PLUMBLINE_CHECKED plumbline_status plumbline_transpose(plumbline_device device, plumbline_array a,
                                                       plumbline_array result);

/// c = alpha a + beta b. c may be exactly a or exactly b.
PLUMBLINE_CHECKED plumbline_status plumbline_add(plumbline_device device, plumbline_scalar alpha, plumbline_array a,
                                                 plumbline_scalar beta, plumbline_array b, plumbline_array c);

/// y = alpha A x + beta y, for vectors or matrices. With beta = 0, y is not read. y may share no element with A or x.
PLUMBLINE_CHECKED plumbline_status plumbline_multiply_dense(plumbline_device device, plumbline_scalar alpha,
                                                            plumbline_array a, plumbline_array x, plumbline_scalar beta,
                                                            plumbline_array y);
/// The sum of conj(x[i]) y[i] over two vectors.
PLUMBLINE_CHECKED plumbline_status plumbline_dot(plumbline_device device, plumbline_array x, plumbline_array y,
                                                 plumbline_scalar* result);
/// The Euclidean norm of a vector, or the Frobenius norm of a matrix.
PLUMBLINE_CHECKED plumbline_status plumbline_norm(plumbline_device device, plumbline_array x, double* result);

typedef enum plumbline_triangle {
  PLUMBLINE_FIND_TRIANGLE = 80,  ///< Looks at the data, and fails if there are non-zeros on both sides.
  PLUMBLINE_LOWER = 81,
  PLUMBLINE_UPPER = 82
} plumbline_triangle;

typedef enum plumbline_diagonal { PLUMBLINE_STORED_DIAGONAL = 85, PLUMBLINE_UNIT_DIAGONAL = 86 } plumbline_diagonal;

/// Solves T X = B. x may be exactly b. To solve X T = B, pass all three arrays transposed; `triangle` speaks of t as
/// it is passed. After PLUMBLINE_SINGULAR, x is unspecified.
PLUMBLINE_CHECKED plumbline_status plumbline_solve(plumbline_device device, plumbline_array t,
                                                   plumbline_triangle triangle, plumbline_diagonal diagonal,
                                                   plumbline_array b, plumbline_array x);

// Band and CSR matrices. Each is validated once, belongs to its device, and lives until plumbline_sparse_destroy().
// If one cannot be made, *result is set to null.

typedef struct plumbline_sparse plumbline_sparse;

/// Copies the narrowest band that holds every non-zero.
PLUMBLINE_CHECKED plumbline_status plumbline_band_from_dense(plumbline_device device, plumbline_array dense,
                                                             plumbline_sparse** result);
/// Copies diagonals, each from its top left and with exactly its length, laid end to end in `values`. Offset 0 is the
/// main diagonal, and positive ones lie above it. Both arrays are on the host.
PLUMBLINE_CHECKED plumbline_status plumbline_band_from_diagonals(plumbline_device device, int64_t rows, int64_t columns,
                                                                 plumbline_array offsets, plumbline_array values,
                                                                 plumbline_sparse** result);
/// Copies LAPACK's band array, which has lower + upper + 1 rows and holds element (i, j) at (upper + i - j, j).
/// Fails unless the cells that stand for no element hold 0 or NaN: data there means that it was packed in another way.
PLUMBLINE_CHECKED plumbline_status plumbline_band_from_checked(plumbline_device device, int64_t rows, int64_t lower,
                                                               int64_t upper, plumbline_array packed,
                                                               plumbline_sparse** result);
/// The same on trust: those cells may hold anything.
PLUMBLINE_CHECKED plumbline_status plumbline_band_from_packed(plumbline_device device, int64_t rows, int64_t lower,
                                                              int64_t upper, plumbline_array packed,
                                                              plumbline_sparse** result);

/// Copies CSR arrays from the host. They count from `base`, which is 0 or 1.
PLUMBLINE_CHECKED plumbline_status plumbline_csr_from_arrays(plumbline_device device, int64_t rows, int64_t columns,
                                                             plumbline_array row_offsets,
                                                             plumbline_array column_indices, plumbline_array values,
                                                             int base, plumbline_sparse** result);
/// Views CSR arrays in the device's memory. The values may change between products; the other two may not.
PLUMBLINE_CHECKED plumbline_status plumbline_csr_view(plumbline_device device, int64_t rows, int64_t columns,
                                                      plumbline_array row_offsets, plumbline_array column_indices,
                                                      plumbline_array values, int base, plumbline_sparse** result);

/// `a` may be null.
PLUMBLINE_EXPORT void plumbline_sparse_destroy(plumbline_sparse* a);

typedef enum plumbline_form { PLUMBLINE_AS_IS = 90, PLUMBLINE_TRANSPOSED = 91, PLUMBLINE_ADJOINT = 92 } plumbline_form;

/// y = alpha form(A) x + beta y. With beta = 0, y is not read. y may share no element with x.
PLUMBLINE_CHECKED plumbline_status plumbline_multiply(plumbline_scalar alpha, const plumbline_sparse* a,
                                                      plumbline_form form, plumbline_array x, plumbline_scalar beta,
                                                      plumbline_array y);

// Square solves. x may be exactly b, and `accuracy` may be null. A solve that can vouch for no digit fails with
// PLUMBLINE_SINGULAR.

typedef struct plumbline_accuracy {
  /// max |x - x*| <= error_bound * max |x| for each right-hand side, where x* is the exact solution.
  double error_bound;
  double condition;  ///< An estimate, for the scaled A.
} plumbline_accuracy;

PLUMBLINE_CHECKED plumbline_status plumbline_solve_general(plumbline_device device, plumbline_array a,
                                                           plumbline_array b, plumbline_array x,
                                                           plumbline_accuracy* accuracy);
/// Reads both triangles, and checks that A is Hermitian and positive definite.
PLUMBLINE_CHECKED plumbline_status plumbline_solve_positive_definite(plumbline_device device, plumbline_array a,
                                                                     plumbline_array b, plumbline_array x,
                                                                     plumbline_accuracy* accuracy);
/// Solves form(A) x = b for a band matrix.
PLUMBLINE_CHECKED plumbline_status plumbline_solve_band(const plumbline_sparse* a, plumbline_form form,
                                                        plumbline_array b, plumbline_array x,
                                                        plumbline_accuracy* accuracy);

/// Factors own what they need, so the matrix may change or go. If they cannot be made, *result is set to null.
typedef struct plumbline_factors plumbline_factors;

PLUMBLINE_CHECKED plumbline_status plumbline_lu(plumbline_device device, plumbline_array a, plumbline_factors** result);
PLUMBLINE_CHECKED plumbline_status plumbline_cholesky(plumbline_device device, plumbline_array a,
                                                      plumbline_factors** result);
/// Solves form(A) x = b.
PLUMBLINE_CHECKED plumbline_status plumbline_solve_factored(const plumbline_factors* a, plumbline_form form,
                                                            plumbline_array b, plumbline_array x,
                                                            plumbline_accuracy* accuracy);
/// `factors` may be null.
PLUMBLINE_EXPORT void plumbline_factors_destroy(plumbline_factors* factors);

// Conjugate gradients and regression. Options that are 0 or null take their defaults, as do all if `options` is null.
// The last argument may be null too.

typedef struct plumbline_iteration_options {
  double tolerance;        ///< For |b - A x| / |b|. The default is 1e-8, and 1e-4 in single precision.
  int64_t max_iterations;  ///< The default is ten times the order, and at least 1000.
  int starts_from_x;       ///< If not 0, x holds the first guess.
} plumbline_iteration_options;

typedef struct plumbline_iteration {
  int64_t iterations;
  double relative_residual;  ///< |b - A x| / |b|. The error of x may be larger by the condition of A.
} plumbline_iteration;

/// For a Hermitian positive definite CSR matrix with both triangles stored, and one vector b.
PLUMBLINE_CHECKED plumbline_status plumbline_conjugate_gradient(const plumbline_sparse* a, plumbline_array b,
                                                                plumbline_array x,
                                                                const plumbline_iteration_options* options,
                                                                plumbline_iteration* iteration);

/// Weights and standard errors are real, in the precision of A.
typedef struct plumbline_regression_options {
  const plumbline_array* weights;  ///< One for each row, at least 0.
  double ridge;
  const double* rank_tolerance;
  const plumbline_array* standard_errors;  ///< An output, with the shape of x.
  const plumbline_array* covariance;       ///< An output, square.
} plumbline_regression_options;

typedef struct plumbline_regression {
  plumbline_fit fit;
  double degrees_of_freedom;
  double residual_standard_deviation;
} plumbline_regression;

/// Writes the shortest x that minimises the sum of weight[i] |y[i] - (A x)[i]|^2, plus ridge |x|^2, for one vector y.
PLUMBLINE_CHECKED plumbline_status plumbline_regress(plumbline_device device, plumbline_array a, plumbline_array y,
                                                     plumbline_array x, const plumbline_regression_options* options,
                                                     plumbline_regression* regression);

// Batches of small problems.

/// Member m is `first`, moved by m * stride elements. In an input the stride may be 0, for one matrix that all share.
typedef struct plumbline_batch {
  plumbline_array first;
  int64_t count;
  int64_t stride;
} plumbline_batch;

/// `count` members that lie one after another. Set the leading dimension of `first` before this call.
PLUMBLINE_EXPORT plumbline_batch plumbline_batch_of(plumbline_array first, int64_t count);

// `error_bounds` and `statuses` are null, or arrays on the host with one element for each member. Without `statuses`, a
// member that cannot be solved fails the call. With it the call succeeds, and that member gets its cause there, NaN for
// its x and an infinite bound.

PLUMBLINE_CHECKED plumbline_status plumbline_batch_solve_general(plumbline_device device, plumbline_batch a,
                                                                 plumbline_batch b, plumbline_batch x,
                                                                 double* error_bounds, plumbline_status* statuses);
PLUMBLINE_CHECKED plumbline_status plumbline_batch_solve_positive_definite(plumbline_device device, plumbline_batch a,
                                                                           plumbline_batch b, plumbline_batch x,
                                                                           double* error_bounds,
                                                                           plumbline_status* statuses);
/// `triangle` is PLUMBLINE_LOWER or PLUMBLINE_UPPER; the other is not read.
PLUMBLINE_CHECKED plumbline_status plumbline_batch_solve_triangular(plumbline_device device, plumbline_batch t,
                                                                    plumbline_triangle triangle,
                                                                    plumbline_diagonal diagonal, plumbline_batch b,
                                                                    plumbline_batch x, double* error_bounds,
                                                                    plumbline_status* statuses);
PLUMBLINE_CHECKED plumbline_status plumbline_batch_least_squares(plumbline_device device, plumbline_batch a,
                                                                 plumbline_batch b, plumbline_batch x,
                                                                 double* error_bounds, plumbline_status* statuses);

#ifdef __cplusplus
}

inline plumbline_type plumbline_type_of(const float*) { return PLUMBLINE_FLOAT; }
inline plumbline_type plumbline_type_of(const double*) { return PLUMBLINE_DOUBLE; }
inline plumbline_type plumbline_type_of(const std::complex<float>*) { return PLUMBLINE_COMPLEX_FLOAT; }
inline plumbline_type plumbline_type_of(const std::complex<double>*) { return PLUMBLINE_COMPLEX_DOUBLE; }
inline plumbline_type plumbline_type_of(const int32_t*) { return PLUMBLINE_INT32; }
inline plumbline_type plumbline_type_of(const int64_t*) { return PLUMBLINE_INT64; }
#define PLUMBLINE_TYPE_OF(data) plumbline_type_of(data)
#else
#define PLUMBLINE_TYPE_OF(data)                  \
  _Generic(*(data),                              \
      float: PLUMBLINE_FLOAT,                    \
      double: PLUMBLINE_DOUBLE,                  \
      float _Complex: PLUMBLINE_COMPLEX_FLOAT,   \
      double _Complex: PLUMBLINE_COMPLEX_DOUBLE, \
      int32_t: PLUMBLINE_INT32,                  \
      int64_t: PLUMBLINE_INT64)
#endif
// NOLINTEND(modernize-*)
