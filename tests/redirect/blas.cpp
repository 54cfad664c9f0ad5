// gbmv, geam, trsm and trsv. cublas.h declares the legacy API, and the other two by their exported names.
#include <cublas.h>

#include <deque>
#include <thread>

#include "support.hpp"

namespace scenario {
namespace {

constexpr Element real = Element::f64;
constexpr int trials = 12;

enum class Api { v2, wide, legacy };

/// A handle on a stream of its own, which the legacy API gets too.
struct Blas {
  explicit Blas(cudaStream_t queue = new_stream()) : stream(queue) {
    succeeds(cublasCreate_v2(&handle));
    succeeds(cublasSetStream_v2(handle, stream));
  }
  void use_legacy() const {
    succeeds(cublasInit());
    succeeds(cublasSetKernelStream(stream));
  }
  void keep_scalars(bool on_host) const {
    succeeds(cublasSetPointerMode_v2(handle, on_host ? CUBLAS_POINTER_MODE_HOST : CUBLAS_POINTER_MODE_DEVICE));
  }
  /// Draws a pointer mode that the API has, and gives true for the host.
  [[nodiscard]] bool draw_mode(Api api) const {
    const bool on_host = api == Api::legacy || draw(0, 1) == 0;
    keep_scalars(on_host);
    return on_host;
  }

  cudaStream_t stream;
  cublasHandle_t handle = nullptr;
};

cublasOperation_t draw_op() { return static_cast<cublasOperation_t>(draw(0, 2)); }
int draw_increment() { return draw(0, 1) == 0 ? 1 : draw(1, 3) * (2 * draw(0, 1) - 1); }
Table draw_matrix(Element element, int rows, int columns) { return {element, rows, columns, rows + draw(0, 2)}; }

/// A scalar for the legacy API, which takes it by value.
struct ByValue {
  const Array& scalar;
  template <class T> operator T() const { return *static_cast<T*>(scalar); }
};

/// Calls the routine for `element`, with the same arguments whichever that is.
#define TYPED(routine, ...)                                  \
  (element == Element::f32   ? cublasS##routine(__VA_ARGS__) \
   : element == Element::f64 ? cublasD##routine(__VA_ARGS__) \
   : element == Element::c32 ? cublasC##routine(__VA_ARGS__) \
                             : cublasZ##routine(__VA_ARGS__))

void for_each_form(void (*trial)(const Blas&, Element, Api)) {
  const Blas blas;
  blas.use_legacy();
  for (const Element element : {Element::f32, Element::f64, Element::c32, Element::c64})
    for (const Api api : {Api::v2, Api::wide, Api::legacy})
      for (int k = 0; k < trials; ++k) trial(blas, element, api);
  succeeds(cublasGetError());
}

void band_product(const Blas& blas, Element element, Api api) {
  const int m = draw(1, 90);
  const int n = draw(1, 90);
  const int kl = draw(0, 9);
  const int ku = draw(0, 9);
  const cublasOperation_t op = draw_op();
  Table a = draw_matrix(element, kl + ku + 1, n);
  Table x(element, 1, op == CUBLAS_OP_N ? n : m, draw_increment());
  Table y(element, 1, op == CUBLAS_OP_N ? m : n, draw_increment());
  const Number alpha = draw_number(element);
  const Number beta = draw(0, 2) == 0 ? 0 : draw_number(element);
  const Array dy(element, beta == 0.0 ? Values(y.cells.size(), nan) : y.cells);
  for (int i = 0; i < y.columns; ++i) y(0, i) *= beta;
  for (int j = 0; j < n; ++j) {
    for (int i = j - ku; i <= j + kl; ++i) {
      Number& cell = a(ku + i - j, j);
      if (i < 0 || i >= m) {
        cell = nan;
      } else if (op == CUBLAS_OP_N) {
        y(0, i) += alpha * cell * x(0, j);
      } else {
        y(0, j) += alpha * a.of(op, j, ku + i - j) * x(0, i);
      }
    }
  }
  const bool on_host = blas.draw_mode(api);
  const Array da(element, a.cells);
  const Array dx(element, x.cells);
  const Array p(element, {alpha}, on_host);
  const Array q(element, {beta}, on_host);
  if (api == Api::legacy)
    TYPED(gbmv, "NTC" [op], m, n, kl, ku, ByValue { p }, da, a.ld, dx, x.ld, ByValue{q}, dy, y.ld);
  if (api == Api::v2) succeeds(TYPED(gbmv_v2, blas.handle, op, m, n, kl, ku, p, da, a.ld, dx, x.ld, q, dy, y.ld));
  if (api == Api::wide) succeeds(TYPED(gbmv_v2_64, blas.handle, op, m, n, kl, ku, p, da, a.ld, dx, x.ld, q, dy, y.ld));
  dy.expect_values(y.cells);
}

/// Out of place, in place, or with beta = 0 and no B at all.
void addition(const Blas& blas, Element element, Api api) {
  if (api == Api::legacy) return;
  const int m = draw(1, 70);
  const int n = draw(1, 70);
  const int form = draw(0, 2);
  const bool in_place = form == 1;
  const cublasOperation_t op_a = draw_op();
  const cublasOperation_t op_b = in_place ? CUBLAS_OP_N : draw_op();
  Table a = op_a == CUBLAS_OP_N ? draw_matrix(element, m, n) : draw_matrix(element, n, m);
  Table b = op_b == CUBLAS_OP_N ? draw_matrix(element, m, n) : draw_matrix(element, n, m);
  Table c = in_place ? b : draw_matrix(element, m, n);
  const Number alpha = draw_number(element);
  const Number beta = form == 2 ? 0 : draw_number(element);
  const Array da(element, a.cells);
  const Array db(element, b.cells);
  const Array dc(element, in_place ? c.cells : Values(c.cells.size(), nan));
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < m; ++i) c(i, j) = alpha * a.of(op_a, i, j) + beta * b.of(op_b, i, j);
  const Array p(element, {alpha}, true);
  const Array q(element, {beta}, true);
  const Array none(element, {}, true);
  const Array& stored = in_place ? dc : db;
  const Array& second = form == 2 ? none : stored;
  succeeds(api == Api::v2 ? TYPED(geam, blas.handle, op_a, op_b, m, n, p, da, a.ld, q, second, b.ld, dc, c.ld)
                          : TYPED(geam_64, blas.handle, op_a, op_b, m, n, p, da, a.ld, q, second, b.ld, dc, c.ld));
  dc.expect_values(c.cells);
}

/// A well-conditioned triangle, with NaN wherever the routine must not look.
struct Triangle {
  Triangle(Element element, int n) : stored(draw_matrix(element, n, n)), meant(stored) {
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < n; ++i) {
        const bool used = i == j ? diagonal == CUBLAS_DIAG_NON_UNIT : (i > j) == (fill == CUBLAS_FILL_MODE_LOWER);
        const Number value = i == j ? stored(i, j) + 2.0 : stored(i, j) / 64.0;
        stored(i, j) = used ? value : nan;
        meant(i, j) = used ? value : static_cast<double>(i == j);
      }
    }
  }

  cublasFillMode_t fill = static_cast<cublasFillMode_t>(draw(0, 1));
  cublasDiagType_t diagonal = static_cast<cublasDiagType_t>(draw(0, 1));
  cublasOperation_t op = draw_op();
  Table stored;
  Table meant;
};

/// op(t) x, or x op(t).
Table product(Triangle& t, cublasSideMode_t side, Table x) {
  Table b = x;
  for (int j = 0; j < x.columns; ++j) {
    for (int i = 0; i < x.rows; ++i) {
      b(i, j) = 0;
      for (int k = 0; k < t.meant.rows; ++k)
        b(i, j) += side == CUBLAS_SIDE_LEFT ? t.meant.of(t.op, i, k) * x(k, j) : x(i, k) * t.meant.of(t.op, k, j);
    }
  }
  return b;
}

void matrix_solve(const Blas& blas, Element element, Api api) {
  const int m = draw(1, 80);
  const int n = draw(1, 40);
  const auto side = static_cast<cublasSideMode_t>(draw(0, 1));
  Triangle t(element, side == CUBLAS_SIDE_LEFT ? m : n);
  Table x = draw_matrix(element, m, n);
  const Number alpha = draw_number(element);
  const Array da(element, t.stored.cells);
  const Array db(element, product(t, side, x).cells);
  const Array p(element, {alpha}, blas.draw_mode(api));
  const int lda = t.stored.ld;
  if (api == Api::legacy)
    TYPED(trsm, "LR"[side], "LU"[t.fill], "NTC"[t.op], "NU" [t.diagonal], m, n, ByValue { p }, da, lda, db, x.ld);
  if (api == Api::v2) succeeds(TYPED(trsm_v2, blas.handle, side, t.fill, t.op, t.diagonal, m, n, p, da, lda, db, x.ld));
  if (api == Api::wide)
    succeeds(TYPED(trsm_v2_64, blas.handle, side, t.fill, t.op, t.diagonal, m, n, p, da, lda, db, x.ld));
  for (Number& value : x.cells) value *= alpha;
  db.expect_values(x.cells);
}

void vector_solve(const Blas& blas, Element element, Api api) {
  const int n = draw(1, 140);
  Triangle t(element, n);
  Table x(element, 1, n, draw_increment());
  Table b = x;
  for (int i = 0; i < n; ++i) {
    b(0, i) = 0;
    for (int k = 0; k < n; ++k) b(0, i) += t.meant.of(t.op, i, k) * x(0, k);
  }
  const Array da(element, t.stored.cells);
  const Array db(element, b.cells);
  const int lda = t.stored.ld;
  if (api == Api::legacy) TYPED(trsv, "lu"[t.fill], "ntc"[t.op], "nu"[t.diagonal], n, da, lda, db, x.ld);
  if (api == Api::v2) succeeds(TYPED(trsv_v2, blas.handle, t.fill, t.op, t.diagonal, n, da, lda, db, x.ld));
  if (api == Api::wide) succeeds(TYPED(trsv_v2_64, blas.handle, t.fill, t.op, t.diagonal, n, da, lda, db, x.ld));
  db.expect_values(x.cells);
}

/// A lower triangle with 2 on its diagonal and 1 just below.
Values bidiagonal(int n) {
  Values t(n * n);
  for (int i = 0; i < n; ++i) t[i + i * n] = 2;
  for (int i = 1; i < n; ++i) t[i + (i - 1) * n] = 1;
  return t;
}

/// The product of that triangle and `columns` columns of `value`.
Values bidiagonal_product(int n, int columns, double value) {
  Values b(n * columns, 3 * value);
  for (int j = 0; j < columns; ++j) b[j * n] = 2 * value;
  return b;
}

cublasStatus_t solve_lower(const Blas& blas, int n, int columns, const double* alpha, const double* t, double* b) {
  return cublasDtrsm_v2(blas.handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n,
                        columns, alpha, t, n, b, n);
}

/// With the bidiagonal T: y = alpha T x, by gbmv; x = T^-1 y, by trsm with the same alpha. So x grows by alpha^2.
struct RoundTrip {
  static constexpr int n = 200;

  void queue(const Blas& blas, const double* alpha, const double* beta) const {
    succeeds(cublasDgbmv_v2(blas.handle, CUBLAS_OP_N, n, n, 1, 0, alpha, t, n + 1, x, 1, beta, y, 1));
    succeeds(solve_lower(blas, n, 1, alpha, t, y));
  }

  Array t{real, bidiagonal(n)};
  Array x{real, Values(n, 1)};
  Array y{real, Values(n, nan)};
};

void round_trip(cudaStream_t stream) {
  const Blas blas(stream);
  const RoundTrip trip;
  const double alpha = 3;
  const double beta = 0;
  trip.queue(blas, &alpha, &beta);
  trip.y.expect_values(Values(RoundTrip::n, 9));
}

}  // namespace

void band_products() { for_each_form(band_product); }
void additions() { for_each_form(addition); }
void small_calls() { round_trip(nullptr); }

void long_band_product() {
  const int n = 50000;
  const Array twos(real, Values(n, 2));
  const Array y(real, Values(n, 1));
  const double one = 1;
  succeeds(cublasDgbmv_v2(Blas().handle, CUBLAS_OP_N, n, n, 0, 0, &one, twos, 1, twos, 1, &one, y, 1));
  y.expect_values(Values(n, 5));
}

void triangular_solves() {
  for_each_form(matrix_solve);
  for_each_form(vector_solve);
}

/// Large enough for the library to call gemm between its own kernels.
void large_solve() {
  const int n = 1024;
  const int columns = 3200;
  const Blas blas;
  const Array t(real, bidiagonal(n));
  const Array b(real, bidiagonal_product(n, columns, 1));
  const double alpha = 2;
  succeeds(solve_lower(blas, n, columns, &alpha, t, b));
  b.expect_values(Values(n * columns, 2));
}

/// BLAS reports no zero pivot: the unknowns before it are right, and the others are not finite.
void zero_pivots() {
  const int n = 150;
  const int pivot = 75;
  const Blas blas;
  Values singular = bidiagonal(n);
  singular[pivot + pivot * n] = 0;
  const Array t(real, singular);
  const double one = 1;
  for (const int columns : {1, 500}) {
    const Array b(real, bidiagonal_product(n, columns, 1));
    succeeds(solve_lower(blas, n, columns, &one, t, b));
    Values x(n * columns);
    for (int k = 0; k < n * columns; ++k) x[k] = k % n < pivot ? 1 : nan;
    b.expect_values(x);
    expect(std::isinf(b.read()[pivot].real()));
  }
}

void blas_refusals() {
  const Blas blas;
  blas.use_legacy();
  const Values values = draw_values(real, 16);
  const Array a(real, values);
  const Array c(real, values);
  const double one = 1;
  const double zero = 0;
  const auto refused = [](int status, Where where = Where::current()) {
    expect(status == CUBLAS_STATUS_INVALID_VALUE, where);
  };
  refused(cublasDgbmv_v2(blas.handle, CUBLAS_OP_N, 4, 4, 1, 1, &one, a, 2, a, 1, &one, c, 1));
  refused(cublasDgbmv_v2(blas.handle, CUBLAS_OP_N, 4, 4, 1, 1, &one, a, 3, a, 0, &one, c, 1));
  refused(cublasDgbmv_v2(blas.handle, CUBLAS_OP_N, -4, 4, 1, 1, &one, a, 3, a, 1, &one, c, 1));
  refused(cublasDgeam(blas.handle, CUBLAS_OP_T, CUBLAS_OP_N, 4, 4, &one, a, 3, &zero, a, 4, c, 4));
  refused(cublasDtrsv_v2(blas.handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, 4, a, 3, c, 1));
  cublasDtrsm('X', 'L', 'N', 'N', 4, 4, 1, a, 4, c, 4);
  refused(cublasGetError());
  expect(cublasDgbmv_v2(nullptr, CUBLAS_OP_N, 4, 4, 1, 1, &one, a, 3, a, 1, &one, c, 1) ==
         CUBLAS_STATUS_NOT_INITIALIZED);
  succeeds(cublasDgbmv_v2(blas.handle, CUBLAS_OP_N, 4, 0, 1, 1, &one, a, 3, a, 1, &zero, c, 1));
  c.expect_values(values);

  // A legacy call that succeeds clears the error of an earlier one.
  cublasDtrsv('L', 'N', 'U', -1, a, 4, c, 1);
  cublasDtrsv('L', 'N', 'U', 4, a, 4, c, 1);
  succeeds(cublasGetError());
}

/// The scalars and x arrive in the stream, long after the calls have returned.
void blas_stream_order() {
  const Blas blas;
  blas.keep_scalars(false);
  const RoundTrip trip;
  const Array alpha(real, {1});
  const Array beta(real, {0});
  const Array threes(real, Values(RoundTrip::n, 3));
  trip.queue(blas, alpha, beta);
  stall(blas.stream);
  succeeds(cudaMemcpyAsync(alpha, threes, sizeof(double), cudaMemcpyDefault, blas.stream));
  succeeds(cudaMemcpyAsync(trip.x, threes, RoundTrip::n * sizeof(double), cudaMemcpyDefault, blas.stream));
  trip.queue(blas, alpha, beta);
  trip.y.expect_values(Values(RoundTrip::n, 27));
}

/// A graph keeps the host's scalars, and reads the device's at each launch.
void blas_graph() {
  const Blas blas;
  for (const bool on_host : {true, false}) {
    blas.keep_scalars(on_host);
    const RoundTrip trip;
    const Array alpha(real, {2}, on_host);
    const Array beta(real, {0}, on_host);
    cudaGraphExec_t graph = capture(blas.stream, [&] { trip.queue(blas, alpha, beta); });
    trip.y.expect_values(Values(RoundTrip::n, nan));
    for (const double value : {3, 0, 5}) {
      alpha.write({value});
      trip.x.write(Values(RoundTrip::n, value + 1));
      succeeds(cudaGraphLaunch(graph, blas.stream));
      trip.y.expect_values(Values(RoundTrip::n, (on_host ? 4 : value * value) * (value + 1)));
    }
  }
}

void threads() {
  std::vector<std::jthread> all(4);
  for (std::jthread& thread : all) thread = std::jthread(round_trip, cudaStreamPerThread);
}

/// Each stream is destroyed while it works, and the next one may get its handle.
void destroyed_streams() {
  const int n = 2000;
  const int solves = 20;
  const Array t(real, bidiagonal(n));
  std::deque<Array> sides;
  std::deque<Array> results;
  for (int k = 1; k <= 8; ++k) {
    sides.emplace_back(real, bidiagonal_product(n, 1, k));
    results.emplace_back(real, Values(n, nan));
  }
  const Blas blas;
  const double one = 1;
  for (std::size_t k = 0; k < sides.size(); ++k) {
    cudaStream_t stream = new_stream();
    succeeds(cublasSetStream_v2(blas.handle, stream));
    for (int repeat = 0; repeat < solves; ++repeat) {
      succeeds(cudaMemcpyAsync(results[k], sides[k], n * sizeof(double), cudaMemcpyDefault, stream));
      succeeds(solve_lower(blas, n, 1, &one, t, results[k]));
    }
    succeeds(cublasSetStream_v2(blas.handle, nullptr));
    succeeds(cudaStreamDestroy(stream));
  }
  for (std::size_t k = 0; k < sides.size(); ++k) results[k].expect_values(Values(n, k + 1));
}

void device_reset() {
  round_trip(nullptr);
  succeeds(cudaDeviceReset());
  round_trip(nullptr);
}

}  // namespace scenario
