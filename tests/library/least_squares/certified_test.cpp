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
      double deviation = 0;
      if (++number > header_lines) {
        const std::vector<double> values(std::istream_iterator<double>(words), {});
        if (!values.empty()) observations.push_back(values);
      } else if (words >> letter >> index >> estimate >> deviation && letter == 'B') {
        terms.push_back(index);
        certified.push_back(estimate);
        deviations.push_back(deviation);
      }
    }
  }

  /// With one predictor the terms are its powers; with more, each has its own.
  static double term(const std::vector<double>& observation, int index) {
    return observation.size() == 2 || index == 0 ? std::pow(observation[1], index) : observation[index];
  }

  std::vector<int> terms;
  std::vector<double> certified;
  std::vector<double> deviations;
  std::vector<std::vector<double>> observations;
};

/// In the worst element. Where the certified value is 0, they count from the decimal point.
double correct_digits(const Table& got, const std::vector<double>& certified) {
  double error = 1e-15;
  for (Index j = 0; j < got.rows; ++j) {
    const double own = std::abs(got(j, 0) - certified[j]) / (certified[j] == 0 ? 1 : std::abs(certified[j]));
    if (std::isnan(own)) return 0;
    error = std::max(error, own);
  }
  return -std::log10(error);
}

/// Of the coefficients, and of their standard errors.
std::pair<double, double> correct_digits(Device device, const Regression& regression) {
  Table a(std::ssize(regression.observations), std::ssize(regression.terms));
  Table b(a.rows, 1);
  for (Index i = 0; i < a.rows; ++i) {
    b(i, 0) = regression.observations[i][0];
    for (Index j = 0; j < a.columns; ++j) a(i, j) = Regression::term(regression.observations[i], regression.terms[j]);
  }
  Trial trial(0);
  const auto regressed = regress(Placed<double>(device, a).in(), Placed<double>(device, b).in().column(0));
  return {correct_digits(fit<double>(trial, device, a, b).x, regression.certified),
          correct_digits(to_table(regressed.standard_errors), regression.deviations)};
}

DEVICE_TEST(LeastSquares, NistDigits) {
  if (!std::filesystem::exists(data_path("nist"))) GTEST_SKIP() << "no " << data_path("nist");
  constexpr std::pair<const char*, double> targets[] = {
      {"Norris", 13.5}, {"Pontius", 13},    {"NoInt1", 14},   {"NoInt2", 14},   {"Filip", 7},    {"Longley", 14},
      {"Wampler1", 14}, {"Wampler2", 12.7}, {"Wampler3", 14}, {"Wampler4", 14}, {"Wampler5", 14}};
  for (const auto& [name, target] : targets) {
    const Regression regression(data_path(fmt::format("nist/{}.dat", name)));
    ASSERT_FALSE(regression.terms.empty()) << name;
    const auto [digits, of_errors] = correct_digits(device, regression);
    testing::Test::RecordProperty(name, fmt::format("{:.1f}", digits));
    testing::Test::RecordProperty(fmt::format("{} standard errors", name), fmt::format("{:.1f}", of_errors));
    EXPECT_GE(digits, target) << name;
    EXPECT_GE(of_errors, name == std::string_view("Filip") ? 6 : 7) << name;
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
