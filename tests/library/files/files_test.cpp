// Files in the API: types, shapes, round trips and errors. tests/io covers the two formats.
#include <unistd.h>

#include <bit>
#include <cstring>
#include <fstream>

#include "library/support/suite.hpp"

namespace plumbline::test {
namespace {

/// A file that goes away again.
struct Scratch : std::filesystem::path {
  explicit Scratch(std::string_view name, std::string_view text = "")
      : path(std::filesystem::temp_directory_path() / fmt::format("plumbline-{}-{}", getpid(), name)) {
    std::ofstream(*this) << text;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { unlink(c_str()); }
};

/// Any bits but a NaN's, or small whole numbers, which could pass for a header or for decimals.
template <class T> std::vector<T> any_values(Trial& trial, Index count) {
  using Real = decltype(std::abs(T{}));
  std::vector<T> values(count);
  const bool whole = trial.one_in(2);
  for (Real& part : std::span(reinterpret_cast<Real*>(values.data()), count * (std::is_same_v<T, Real> ? 1 : 2))) {
    const std::uint64_t bits = trial.bits();
    std::memcpy(&part, &bits, sizeof part);
    if (whole || std::isnan(part)) part = trial.among<Real>({0, 1, 2, -Real{0}, std::numeric_limits<Real>::infinity()});
  }
  return values;
}

template <class T> bool same_bits(const std::vector<T>& first, const std::vector<T>& second) {
  return std::ranges::equal(std::as_bytes(std::span(first)), std::as_bytes(std::span(second)));
}

SCALAR_TEST(Files, RoundTripsAreExact) {
  sweep(24, [&](Trial& trial) {
    const Scratch file(trial.among({"a.mtx", "a.csv", "a.mtx.gz", "a.CSV.gz"}));
    const Index rows = trial.between(1, 4);
    const Index columns = trial.between(1, 4);
    trial.note("{}, {} x {}", file.string(), rows, columns);
    const Matrix<T> a(device, columns, rows, any_values<T>(trial, rows * columns), Order::column_major);
    write_matrix(file, adjoint(a));
    const Matrix<T> read = read_matrix<T>(device, file);
    EXPECT_EQ(read.rows(), rows);
    EXPECT_TRUE(same_bits(read.to_host(Order::row_major), adjoint(a).to_host(Order::row_major)));
    write_matrix(file, a.row(0));
    EXPECT_TRUE(same_bits(read_vector<T>(device, file).to_host(), a.row(0).to_host()));
  });
}

SCALAR_TEST(Files, SparseMatricesKeepTheirEntries) {
  const auto a = CsrMatrix<T>::from_triplets(device, 2, 3, {{0, 2, T(0.1F)}, {1, 0, 0}, {1, 1, -3}});
  const Scratch market("s.mtx");
  write_matrix(market, a);
  EXPECT_TRUE(read_csr<T>(device, market).to_triplets() == a.to_triplets());
  EXPECT_TRUE(read_matrix<T>(device, market).to_host(Order::row_major) == (std::vector<T>{0, 0, 0.1F, 0, -3, 0}));
  const Scratch csv("s.csv");
  write_matrix(csv, transposed(a));
  EXPECT_TRUE(read_csr<T>(device, csv).to_triplets() == (std::vector<Triplet<T>>{{1, 1, -3}, {2, 0, T(0.1F)}}));
}

DEVICE_TEST(Files, ShapesAndOptions) {
  const Scratch empty("e.mtx");
  write_matrix(empty, Matrix<double>(device, 0, 3));
  EXPECT_EQ(read_matrix<double>(device, empty).columns(), 3);
  EXPECT_EQ(read_vector<std::complex<float>>(device, Scratch("r.csv", "1;2,5;3")).to_host()[1], 2.5F);
  const Scratch pairs("p.csv", "1,5\n2,5\n");
  EXPECT_EQ(read_matrix<double>(device, pairs).columns(), 2);
  EXPECT_REFUSAL(read_vector<double>(device, pairs), bad_file, "{.decimal = ','}");
  EXPECT_EQ(read_vector<double>(device, pairs, {.decimal = ','}).to_host(), (std::vector{1.5, 2.5}));
  EXPECT_REFUSAL(read_vector<double>(device, pairs, {.separator = ','}), shape_mismatch, "2 x 2");
  EXPECT_REFUSAL(read_vector<double>(device, pairs, {.separator = '|'}), invalid_argument, "separator is '|'");
  EXPECT_REFUSAL(read_vector<double>(device, pairs, {.skip_rows = -1}), invalid_argument, "skip_rows");
}

DEVICE_TEST(Files, RefusalsNameTheFileAndTheCause) {
  EXPECT_REFUSAL(read_matrix<double>(device, Scratch("z.csv", "1+2i")), bad_file, "z.csv: the numbers are complex");
  EXPECT_REFUSAL(read_csr<float>(device, Scratch("f.csv", "1\n-3.5e38")), bad_file, "row 2, column 1");
  EXPECT_EQ(read_vector<float>(device, Scratch("f.csv", "3.4028235e38")).to_host()[0], 0x1.fffffep127F);
  EXPECT_REFUSAL(read_matrix<double>(device, Scratch("b.mtx", "1 2\n")), bad_file, "b.mtx:1: ");
  const Scratch huge("h.mtx", "%%MatrixMarket matrix coordinate real general\n1000000000000000 9 0\n");
  EXPECT_REFUSAL(read_matrix<double>(device, huge), bad_file, "GB of memory");
  EXPECT_REFUSAL(read_csr<double>(device, huge), bad_file, "GB of memory");
  EXPECT_REFUSAL(read_matrix<double>(device, huge / "absent"), bad_file, "cannot open");
  EXPECT_REFUSAL(write_matrix(huge / "absent", Vector<double>(device, 1)), bad_file, "cannot write");

  const Scratch kept("k.csv", "7");
  EXPECT_REFUSAL(write_matrix(kept, Vector<double>::uninitialized(device, 1)), never_written, "write_matrix");
  EXPECT_REFUSAL(write_matrix(kept, Vector<double>(device, 0)), bad_file, "0 x 1");
  EXPECT_EQ(read_vector<double>(device, kept).to_host(), std::vector{7.0});
}

}  // namespace
}  // namespace plumbline::test
