// Public problems: NIST's certified regressions and the Harwell-Boeing least-squares set.
#include "library/io/matrix_market.hpp"
#include "library/support/reference.hpp"

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace plumbline::test {
namespace {

std::string data_path(const std::string& name) { return PLUMBLINE_TEST_DATA "/" + name; }

/// A file of NIST's: lines "Bk estimate deviation" in the header, then lines "y x1 x2 ...".
struct Regression {
  explicit Regression(const std::string& path) {
    constexpr int header_lines = 60;
    std::ifstream file(path);
    int number = 0;
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      char letter = 0;
      int index = 0;
      double estimate = 0;
      if (++number > header_lines) {
        const std::vector<double> values(std::istream_iterator<double>(words), {});
        if (!values.empty()) observations.push_back(values);
      } else if (words >> letter >> index >> estimate && letter == 'B') {
        terms.push_back(index);
        certified.push_back(estimate);
      }
    }
  }

  /// With one predictor the terms are its powers; with more, each has its own.
  static double term(const std::vector<double>& observation, int index) {
    return observation.size() == 2 || index == 0 ? std::pow(observation[1], index) : observation[index];
  }

  std::vector<int> terms;
  std::vector<double> certified;
  std::vector<std::vector<double>> observations;
};

/// In the worst coefficient.
double correct_digits(Device device, const Regression& regression) {
  Table a(std::ssize(regression.observations), std::ssize(regression.terms));
  Table b(a.rows, 1);
  for (Index i = 0; i < a.rows; ++i) {
    b(i, 0) = regression.observations[i][0];
    for (Index j = 0; j < a.columns; ++j) a(i, j) = Regression::term(regression.observations[i], regression.terms[j]);
  }
  Trial trial(0);
  const Table x = fit<double>(trial, device, a, b).x;
  double error = 1e-15;
  for (Index j = 0; j < a.columns; ++j) error = std::max(error, std::abs(x(j, 0) / regression.certified[j] - 1.0));
  return -std::log10(error);
}

DEVICE_TEST(LeastSquares, NistDigits) {
  if (!std::filesystem::exists(data_path("nist"))) GTEST_SKIP() << "no " << data_path("nist");
  constexpr std::pair<const char*, double> targets[] = {
      {"Norris", 13.5}, {"Pontius", 13},    {"NoInt1", 14},   {"NoInt2", 14},   {"Filip", 7},    {"Longley", 14},
      {"Wampler1", 14}, {"Wampler2", 12.7}, {"Wampler3", 14}, {"Wampler4", 14}, {"Wampler5", 14}};
  for (const auto& [name, target] : targets) {
    const Regression regression(data_path(fmt::format("nist/{}.dat", name)));
    ASSERT_FALSE(regression.terms.empty()) << name;
    const double digits = correct_digits(device, regression);
    testing::Test::RecordProperty(name, fmt::format("{:.1f}", digits));
    EXPECT_GE(digits, target) << name;
  }
}

Table read_table(const std::string& name) {
  const io::MatrixFile file = io::to_dense(io::read_matrix_market(data_path("matrices/" + name + ".mtx.gz")));
  Table table(file.rows, file.columns);
  std::ranges::copy(file.values, table.cells.begin());
  return table;
}

DEVICE_TEST(LeastSquares, HarwellBoeing) {
  if (!std::filesystem::exists(data_path("matrices"))) GTEST_SKIP() << "no " << data_path("matrices");
  for (const std::string name : {"illc1033", "illc1850", "well1033", "well1850"}) {
    const Table a = read_table(name);
    const Table b = read_table(name + "_rhs1");
    Trial trial(0);
    const Fit result = fit<double>(trial, device, a, b);
    const double gradient = frobenius_norm(times(a.transposed(), residual(a, result.x, b), precision_of<double>));
    testing::Test::RecordProperty(name, fmt::format("{:.1e}", gradient / frobenius_norm(b)));
    EXPECT_EQ(result.rank, a.columns) << name;
    EXPECT_LT(gradient, 1e-13 * frobenius_norm(b)) << name;
  }
}

}  // namespace
}  // namespace plumbline::test
