// cusparseSpMV.
#include <cublas_v2.h>
#include <cusparse.h>

#include "support.hpp"

namespace scenario {
namespace {

namespace model = plumbline::model;

constexpr Element real = Element::f64;
constexpr int order = 700;

/// A square CSR structure, with the indices as Values.
struct Structure {
  /// The first row takes `long_row` of the entries, and the others share the rest about evenly.
  Structure(int entries, int index_base, int long_row = 0) : base(index_base), offsets(order + 1) {
    std::vector<int> lengths(order);
    lengths[0] = long_row;
    for (int k = long_row; k < entries; ++k) ++lengths[draw(1, order - 1)];
    offsets[0] = base;
    for (int i = 0; i < order; ++i) {
      offsets[i + 1] = offsets[i].real() + lengths[i];
      for (int k = 0, first = draw(0, order); k < lengths[i]; ++k) indices.emplace_back(base + (first + 3 * k) % order);
    }
  }

  int base;
  Values offsets;
  Values indices;
};

/// A matrix with its two vectors, on the host and the device.
struct Product {
  Product(Element type, Element index, Structure pattern)
      : element(type),
        structure(std::move(pattern)),
        values(draw_values(type, std::ssize(structure.indices))),
        x(draw_values(type, order)),
        offsets(index, structure.offsets),
        indices(index, structure.indices),
        entries(type, values),
        dx(type, x),
        dy(type, x) {
    const cusparseIndexType_t width = index == Element::i32 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
    succeeds(cusparseCreate(&handle));
    succeeds(cusparseSetStream(handle, stream));
    succeeds(cusparseCreateCsr(&matrix, order, order, std::ssize(values), offsets, indices, entries, width, width,
                               static_cast<cusparseIndexBase_t>(structure.base), data_type()));
    succeeds(cusparseCreateDnVec(&input, order, dx, data_type()));
    succeeds(cusparseCreateDnVec(&output, order, dy, data_type()));
  }

  [[nodiscard]] cudaDataType data_type() const { return static_cast<cudaDataType>(model::traits(element).cuda_type); }

  void queue(const Array& alpha, const Array& beta) const {
    std::size_t bytes = 0;
    succeeds(cusparseSpMV_bufferSize(handle, op, alpha, matrix, input, beta, output, data_type(), algorithm, &bytes));
    expect(bytes <= buffer_doubles * sizeof(double));
    succeeds(cusparseSpMV(handle, op, alpha, matrix, input, beta, output, data_type(), algorithm, buffer));
  }

  /// Given that y starts as x.
  [[nodiscard]] Values result(Number alpha, Number beta) const {
    Values y = x;
    for (Number& value : y) value *= beta;
    const auto place = [&](Number index) { return static_cast<int>(index.real()) - structure.base; };
    for (int i = 0; i < order; ++i) {
      for (int k = place(structure.offsets[i]); k < place(structure.offsets[i + 1]); ++k) {
        const int j = place(structure.indices[k]);
        const bool plain = op == CUSPARSE_OPERATION_NON_TRANSPOSE;
        y[plain ? i : j] += alpha * values[k] * x[plain ? j : i];
      }
    }
    return y;
  }

  void check(Number alpha, Number beta, bool on_host = true, Where where = Where::current()) const {
    succeeds(cusparseSetPointerMode(handle, on_host ? CUSPARSE_POINTER_MODE_HOST : CUSPARSE_POINTER_MODE_DEVICE));
    dy.write(beta == 0.0 ? Values(order, nan) : x);
    const Array p(element, {alpha}, on_host);
    const Array q(element, {beta}, on_host);
    queue(p, q);
    dy.expect_values(result(alpha, beta), where);
  }

  static constexpr std::size_t buffer_doubles = 1 << 12;

  Element element;
  Structure structure;
  Values values;
  Values x;
  Array offsets;
  Array indices;
  Array entries;
  Array dx;
  Array dy;
  Array buffer{real, Values(buffer_doubles)};
  cudaStream_t stream = new_stream();
  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t input = nullptr;
  cusparseDnVecDescr_t output = nullptr;
  cusparseOperation_t op = CUSPARSE_OPERATION_NON_TRANSPOSE;
  cusparseSpMVAlg_t algorithm = CUSPARSE_SPMV_ALG_DEFAULT;
};

/// Writes 32-bit indices with a kernel, of which the layer learns nothing.
void write_by_kernel(const Array& target, const Values& indices) {
  cublasHandle_t blas = nullptr;
  succeeds(cublasCreate(&blas));
  const Array source(Element::i32, indices);
  succeeds(cublasSswap(blas, std::ssize(indices), source, 1, target, 1));
  succeeds(cudaDeviceSynchronize());
}

}  // namespace

void sparse_products() {
  for (const Element element : {Element::f32, Element::f64, Element::c32, Element::c64}) {
    for (const Element index : {Element::i32, Element::i64}) {
      for (const int entries : {300, 4000, 30000}) {
        const Product product(element, index, {entries, draw(0, 1), draw(0, 1) * 200});
        product.check(draw_number(element), 0, draw(0, 1) == 0);
        product.check(draw_number(element), draw_number(element), draw(0, 1) == 0);
      }
    }
  }
}

/// Long enough for a second survey.
void sparse_iteration() {
  const Product product(real, Element::i32, {5000, 0});
  for (int k = 0; k < 140; ++k) product.check(1, 0);
}

void sparse_rewrites() {
  const int entries = 5000;
  Product product(real, Element::i32, {entries, 0});
  product.check(1, 0);
  product.check(1, 0);
  product.values = draw_values(real, entries);
  product.entries.write(product.values);
  product.check(1, 0);
  product.structure = {entries, 0};
  product.offsets.write(product.structure.offsets);
  product.indices.write(product.structure.indices);
  product.check(1, 0);
  product.structure = {entries, 0, 600};
  write_by_kernel(product.offsets, product.structure.offsets);
  write_by_kernel(product.indices, product.structure.indices);
  product.check(1, 0);
  product.check(1, 0);
}

/// Each launch of a graph sees the matrix and the device's scalars as they are then.
void sparse_graph() {
  const int entries = 5000;
  Product product(real, Element::i32, {entries, 1});
  product.check(1, 0, false);
  const Array alpha(real, {1});
  const Array beta(real, {0});
  cudaGraphExec_t graph = capture(product.stream, [&] { product.queue(alpha, beta); });
  for (const int long_row : {0, 500}) {
    product.structure = {entries, 1, long_row};
    product.offsets.write(product.structure.offsets);
    product.indices.write(product.structure.indices);
    const Number factor = draw_number(real);
    alpha.write({factor});
    succeeds(cudaGraphLaunch(graph, product.stream));
    product.dy.expect_values(product.result(factor, 0));
  }
}

void sparse_other_forms() {
  Product product(real, Element::i32, {3000, 0});
  product.algorithm = CUSPARSE_SPMV_CSR_ALG2;
  product.check(2, 1);
  product.algorithm = CUSPARSE_SPMV_ALG_DEFAULT;
  product.op = CUSPARSE_OPERATION_TRANSPOSE;
  product.check(2, 1);

  const double one = 1;
  cusparseDnVecDescr_t too_short = nullptr;
  succeeds(cusparseCreateDnVec(&too_short, order - 1, product.dx, CUDA_R_64F));
  expect(cusparseSpMV(product.handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, product.matrix, too_short, &one,
                      product.output, CUDA_R_64F, product.algorithm, product.buffer) == CUSPARSE_STATUS_INVALID_VALUE);
}

}  // namespace scenario
