// The reader on text in memory, and the round trip. tests/cli covers gzip, pipes and the output file.
#include "library/io/matrix_market.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>

#include "library/io/any_format.hpp"
#include "library/io/line_reader.hpp"

namespace plumbline::io {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Values = std::vector<double>;

std::string file(std::string_view kind, std::string_view body) {
  return "%%MatrixMarket matrix " + std::string(kind) + '\n' + std::string(body);
}
std::string sparse(std::string_view body) { return file("coordinate real general", body); }
std::string dense(std::string_view body) { return file("array real general", body); }

Values by_columns(const std::string& text) { return to_dense(parse_matrix_market(text, "a.mtx")).values; }

std::string refusal(const std::string& text) {
  try {
    (void)by_columns(text);
  } catch (const FileError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(MatrixMarket, RoundsNoIntegerWithoutAWord) {
  const auto integer = [](const std::string& word) { return file("array integer general", "1 1\n" + word); };
  const auto warning = [](const std::string& text) { return parse_matrix_market(text, "a.mtx").warning; };
  for (const char* word : {"9007199254740993", "-9007199254740993", "+1700000000123456789", "1180591620717411303425"}) {
    EXPECT_THAT(refusal(integer(word)), AllOf(StartsWith("a.mtx:3: "), HasSubstr("beyond 2^53"))) << word;
    EXPECT_THAT(warning(dense("1 1\n" + std::string(word))), StartsWith("a.mtx:3: the integer")) << word;
    EXPECT_NE(warning(file("array complex general", "1 1\n0 " + std::string(word))), "") << word;
  }
  for (const char* word : {"9007199254740993.0", "9.007199254740993D15", "1e23"}) {
    EXPECT_THAT(refusal(integer(word)), HasSubstr("beyond 2^53")) << word;
    EXPECT_EQ(warning(dense("1 1\n" + std::string(word))), "") << word;
  }
  for (const char* word :
       {"9007199254740991", "-9007199254740992", "009007199254740994", "1e18", "1180591620717411303424"}) {
    EXPECT_EQ(warning(integer(word)), "") << word;
  }
  const std::string sum = "1 1 2\n1 1 9007199254740992\n1 1 ";
  EXPECT_THAT(refusal(file("coordinate integer general", sum + "1")), HasSubstr("(1, 1) add up"));
  EXPECT_EQ(by_columns(file("coordinate integer general", sum + "2")), Values{0x1p53 + 2});
}

TEST(MatrixMarket, ReadsEveryFieldAndSymmetry) {
  const std::pair<std::string, Values> cases[] = {
      {sparse("2 3 2\n2 1 5\n1 3 7\n"), {0, 5, 0, 0, 7, 0}},
      {sparse("2 1 0\n"), {0, 0}},
      {dense("2 2\n1\n2\n3\n4\n"), {1, 2, 3, 4}},
      {dense("0 3\n"), {}},
      {file("coordinate integer general", "1 2 1\n1 2 -3\n"), {0, -3}},
      {file("coordinate pattern symmetric", "2 2 2\n2 1\n2 2\n"), {0, 1, 1, 1}},
      {file("coordinate real symmetric", "2 2 2\n1 1 4\n2 1 5\n"), {4, 5, 5, 0}},
      {file("coordinate real symmetric", "2 2 1\n1 2 5\n"), {0, 5, 5, 0}},
      {file("coordinate real skew-symmetric", "2 2 1\n2 1 5\n"), {0, 5, -5, 0}},
      {file("coordinate complex general", "1 2 1\n1 2 3 4\n"), {0, 0, 3, 4}},
      {file("coordinate complex symmetric", "2 2 1\n2 1 3 4\n"), {0, 0, 3, 4, 3, 4, 0, 0}},
      {file("coordinate complex Hermitian", "2 2 2\n1 1 2 0\n2 1 3 4\n"), {2, 0, 3, 4, 3, -4, 0, 0}},
      {file("array real symmetric", "3 3\n1\n2\n3\n4\n5\n6\n"), {1, 2, 3, 2, 4, 5, 3, 5, 6}},
      {file("array real skew-symmetric", "3 3\n1\n2\n3\n"), {0, 1, 2, -1, 0, 3, -2, -3, 0}},
      {file("array complex hermitian", "2 2\n1 0\n2 3\n4 0\n"), {1, 0, 2, 3, 2, -3, 4, 0}},
  };
  for (const auto& [text, values] : cases) EXPECT_EQ(by_columns(text), values) << text;
}

TEST(MatrixMarket, ReadsFilesAsPeopleSaveThem) {
  const std::string forms[] = {
      "%%MatrixMarket matrix coordinate real general\r\n2 2 2\r\n1 1 1.5\r\n2 2 -200\r\n",
      "%%MatrixMarket matrix coordinate real general\r2 2 2\r1 1 1.5\r2 2 -200\r",
      "\xEF\xBB\xBF" + sparse("2 2 2\n1 1 1.5\n2 2 -200\n"),
      "%%matrixmarket MATRIX Coordinate REAL General\n2 2 2\n1 1 1.5\n2 2 -200\n",
      "\n% exported\n%MatrixMarket matrix coordinate double general\n2 2 2\n1 1 1.5\n2 2 -200\n",
      sparse("% caf\xE9\n\n 2\t2\t2 \n\n\t1\t1\t1.5\n% between\n2 2 -200 % after\n\n  \n"),
      sparse("2 2 2\n1 1 1.5\n2 2 -200"),
      sparse("+2 2 2\n+1 01 +1.5\n2 2 -2E+2\n"),
      sparse("2 2 2\n1 1 .15D+01\n2 2 -0.2d3\n"),
      sparse("2 2 2\n1 1 0.15+001\n2 2 -200.\n"),
      sparse("2 2 2\n2.000e+00 2.000e+00 -200\n1 1 1.5\n"),
      sparse("2 2 4\n2 2 -150\n1 1 1\n2 2 -50\n1 1 0.5\n"),
      sparse("2 2 3\n1 1 1.5\n2 1 1e-999\n2 2 -200\n"),
  };
  for (const std::string& text : forms) EXPECT_EQ(by_columns(text), (Values{1.5, 0, 0, -200})) << text;
  EXPECT_EQ(by_columns(dense("3 1\n1 2 3\n")), (Values{1, 2, 3}));
}

TEST(MatrixMarket, KeepsStoredZerosAndSortsByColumn) {
  const std::vector<Entry> expected{{1, 0, 0}, {0, 1, 3}};
  EXPECT_EQ(parse_matrix_market(sparse("2 2 2\n1 2 3\n2 1 0\n"), "a.mtx").entries, expected);
}

TEST(MatrixMarket, RefusalsNameTheLineAndTheCause) {
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {"", "a.mtx: ", "empty"},
      {"1 2\n3 4\n", "a.mtx:1: ", "banner"},
      {std::string("\xFF\xFE%\0%\0", 6), "a.mtx:1: ", "UTF-8"},
      {file("coordinate real", "1 1 0\n"), "a.mtx:1: ", "needs five"},
      {file("coordinate quaternion general", "1 1 0\n"), "a.mtx:1: ", "'quaternion' is not one of"},
      {file("array pattern general", "1 1\n"), "a.mtx:1: ", "coordinate"},
      {sparse("% only a comment\n"), "a.mtx:2: ", "cut short"},
      {sparse("2 2\n"), "a.mtx:2: ", "ROWS COLUMNS ENTRIES"},
      {sparse("2 -2 0\n"), "a.mtx:2: ", "negative"},
      {sparse("2 99999999999999999999 0\n"), "a.mtx:2: ", "too large"},
      {sparse("2 2 2\n1 1 1\n"), "a.mtx:3: ", "after 1 of the 2 entries"},
      {sparse("2 2 2\n1 1 1\n2 2"), "a.mtx:4: ", "ROW COLUMN VALUE"},
      {sparse("2 2 1\n1 1 1\n2 2 1\n"), "a.mtx:4: ", "too long"},
      {sparse("2 2 1\r\n\r\n0 1 1\r\n"), "a.mtx:4: ", "zero-based"},
      {sparse("2 2 1\n1 3 1\n"), "a.mtx:3: ", "column index 3 is out of range"},
      {sparse("2 2 1\n1.5 1 1\n"), "a.mtx:3: ", "not a whole number"},
      {sparse("2 2 1\n1 1 abc\n"), "a.mtx:3: ", "'abc' is not a number"},
      {sparse("2 2 1\n1 1 1.5x\n"), "a.mtx:3: ", "not a number"},
      {sparse("2 2 1\n1 1 1-2\n"), "a.mtx:3: ", "not a number"},
      {sparse("2 2 1\n1 1 +-2\n"), "a.mtx:3: ", "not a number"},
      {sparse("2 2 1\n1 1 1,5\n"), "a.mtx:3: ", "decimal point"},
      {sparse("2 2 1\n1 1\u00A05\n"), "a.mtx:3: ", "no-break space"},
      {"%%MatrixMarket\u00A0matrix array real general\n", "a.mtx:1: ", "no-break space"},
      {sparse("2 2 1\n1 1 1e999\n"), "a.mtx:3: ", "too large"},
      {sparse("2 2 1\n1 1 1 2\n"), "a.mtx:3: ", "ROW COLUMN VALUE"},
      {dense("2 2\n1 2\n3 4\n"), "a.mtx:3: ", "column after column"},
      {file("coordinate integer general", "1 1 1\n1 1 1.5\n"), "a.mtx:3: ", "change the banner to real"},
      {file("coordinate real symmetric", "2 3 0\n"), "a.mtx:2: ", "square"},
      {file("coordinate real symmetric", "2 2 2\n1 2 5\n2 1 5\n"), "a.mtx:3: ", "keep one triangle"},
      {file("array real symmetric", "2 2\n1\n2\n2\n3\n"), "a.mtx:6: ", "lower triangle"},
      {file("coordinate real skew-symmetric", "2 2 1\n1 1 5\n"), "a.mtx:3: ", "diagonal"},
      {file("array complex hermitian", "2 2\n1 0\n2 3\n4 1\n"), "a.mtx:5: ", "diagonal"},
      {sparse("9 9 999999999999\n1 1 1\n"), "a.mtx:2: ", "more than a file of this length"},
      {dense("4000000000 4000000000\n1\n"), "a.mtx:2: ", "more than a file of this length"},
      {sparse("4000000000 4000000000 0\n"), "a.mtx:2: ", "GB of memory"},
      {sparse(std::string(LineReader::longest_line + (1U << 17U), '1')), "a.mtx:2: ", "longer than the limit"},
  };
  for (const auto& [text, place, cause] : cases) {
    EXPECT_THAT(refusal(text), AllOf(StartsWith(place), HasSubstr(cause))) << text.substr(0, 100);
  }
}

TEST(MatrixMarket, CountsLinesWhereverABlockOfInputEnds) {
  for (std::size_t padding = 0; padding < 3; ++padding) {
    std::string body = std::string(padding, ' ') + "30001 1\r\n";
    for (int i = 0; i < 30000; ++i) body += "1\r\n";
    EXPECT_THAT(refusal(dense(body + "x\r\n")), StartsWith("a.mtx:30003: "));
  }
}

TEST(MatrixMarket, RoundTripKeepsEveryBit) {
  using Limits = std::numeric_limits<double>;
  MatrixFile matrix{.rows = 50, .columns = 40, .is_complex = true};
  matrix.values = {-0.0, 0.1, Limits::max(), Limits::min(), Limits::denorm_min(), -Limits::infinity()};
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the test repeats exactly
  while (std::ssize(matrix.values) < matrix.stored() * matrix.parts()) {
    if (const auto value = std::bit_cast<double>(random()); !std::isnan(value)) matrix.values.push_back(value);
  }

  const std::string path = ::testing::TempDir() + "round_trip_" + std::to_string(getpid()) + ".mtx.gz";
  write_any(matrix, path);
  const MatrixFile back = read_matrix_market(path);
  std::remove(path.c_str());
  EXPECT_EQ(back.rows, matrix.rows);
  EXPECT_TRUE(std::ranges::equal(back.values, matrix.values, [](double a, double b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  }));
}

}  // namespace
}  // namespace plumbline::io
