// CSV as people save and type it. Each file gives the clean one's numbers, or a message with the line, value and fix.
#include "library/io/csv/csv.hpp"

#include <gmock/gmock.h>

#include <random>

namespace plumbline::io {
namespace {

using ByRows = std::vector<std::vector<double>>;

ByRows table(const std::string& text, const CsvFormat& format = {}) {
  const MatrixFile matrix = parse_csv(text, "a.csv", format);
  ByRows rows(matrix.rows);
  for (std::int64_t i = 0; i < matrix.stored(); ++i) rows[i % matrix.rows].push_back(matrix.entry(i).value.real());
  return rows;
}

std::string complaint(const std::string& text, const CsvFormat& format = {}) {
  try {
    return "accepted " + parse_csv(text, "a.csv", format).warning;
  } catch (const FileError& error) {
    return error.what();
  }
}

TEST(Csv, ReadsTheSameTableHoweverItIsSaved) {
  for (const char* text : {
           "1.5,-2\n1234.5,4\n",
           "\uFEFF1.5,-2\r\n1234.5,4",
           "1.5,-2\r1234.5,4\r\r",
           "1,5;-2\n1234,5;4\n",
           "1.5;-2\n1234.5;4\n",
           "1,5\t-2\n1.234,5\t4\n",
           "1,5;\u22122\n1\u00A0234,5;4\n",
           "1,5;-2\n1 234,5;4\n",
           "1.5;-2\n1'234.5;4\n",
           "1.5,-2\n\"1,234.5\",4\n",
           "\"1,5\",\"-2\"\n\"1234,5\",\"4\"\n",
           " 1.5 , \"-2\" \n  \n1.2345E+03,\t+4\n",
           "  1.5   -2 \n1234.5  4\n",
           "# x y\n1.5 -2\n1234.5 4\n",
           "sep=;\nx;y\n1,5;-2\n1234,5;4\n",
           "x,y,\n1.5,-2,\n,,\n1234.5,4,\n,,\n",
           "Results; second run, final\n\nx,y\nm,-\n1.5,-2\n1234.5,4\n",
           "# Exported: 2024-01-31, by hand\nGr\366\337e,\"two\nlines, \"\"quoted\"\"\"\n1.5,-2\n1234.5,4\n",
           "name,x,y\nfirst,1.5,-2\n\"Smith, J\",1234.5,4\n",
           "pipe 5\",1.5,-2\npipe 6\",1234.5,4\n",
           "2024-01-31,1.5,-2\n2024-02-01,1234.5,4\n",
           ",0,1\n0,1.5,-2\n1,1234.5,4\n",
           "\"\",\"V1\",\"V2\"\n\"1\",1.5,-2\n\"2\",1234.5,4\n",
           "\"x\",\"y\"\n\"a\",1.5,-2\n\"b\",1234.5,4\n",
           ",2020,2030\na,1.5,-2\nb,1234.5,4\n",
           "Title,,\n,,\n,x,y\n,1.5,-2\n,1234.5,4\n",
       }) {
    ASSERT_EQ(complaint(text), "accepted ") << text;
    EXPECT_EQ(table(text), (ByRows{{1.5, -2}, {1234.5, 4}})) << text;
  }
}

TEST(Csv, LeavesOutNamedColumnsOfTextAndSaysSo) {
  for (const char* text : {
           "x,y,note\n1.5,-2,\n1234.5,4,checked twice\n",
           "x;note;y\n1,5;a;-2\n1234,5;b;4\n",
           "site,note,x,y\nrun 1,2024-01-31,1.5,-2\nrun 2,2024-02-01,1234.5,4\n",
       }) {
    EXPECT_THAT(complaint(text), testing::ContainsRegex("^accepted a.csv:1: left out.* column [23] .'note'.$")) << text;
    EXPECT_EQ(table(text), (ByRows{{1.5, -2}, {1234.5, 4}})) << text;
  }
}

TEST(Csv, ReadsUtf16) {
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char16_t c : std::u16string_view(u"é\ty\r\n1,5\t\u22122\r\n3\t4")) {
    little += {static_cast<char>(c), static_cast<char>(c >> 8U)};
    big += {static_cast<char>(c >> 8U), static_cast<char>(c)};
  }
  EXPECT_EQ(table(little), (ByRows{{1.5, -2}, {3, 4}}));
  EXPECT_EQ(table(big), table(little));
}

TEST(Csv, TakesPlainNumbersAsData) {
  EXPECT_EQ(table("0,1\n1,0\n", {.pairs = Pairs::two_numbers}), (ByRows{{0, 1}, {1, 0}}));
  EXPECT_EQ(table("1,2,3\n2,5.5,6\n"), (ByRows{{1, 2, 3}, {2, 5.5, 6}}));
  EXPECT_EQ(table("t,y\n0,5\n1,6\n"), (ByRows{{0, 5}, {1, 6}}));
  EXPECT_EQ(table("0\n1.234\n"), (ByRows{{0}, {1.234}}));
  EXPECT_EQ(table("Run 2\n\"\"\ny\n1.234\n\n2\n"), (ByRows{{1.234}, {2}}));
  EXPECT_EQ(table("1.234;0.125\n"), (ByRows{{1.234, 0.125}}));
  EXPECT_EQ(table("1.234;0,125\n"), (ByRows{{1234, 0.125}}));
  EXPECT_EQ(table("1.234E+03;2\n"), (ByRows{{1234, 2}}));
  EXPECT_EQ(table("1 200 3\n4 500 6\n"), (ByRows{{1, 200, 3}, {4, 500, 6}}));
  EXPECT_EQ(parse_csv("1,2-3.5i,(1e-3+2e+3j)\n", "").values, (std::vector<double>{1, 0, 2, -3.5, 1e-3, 2e3}));
}

TEST(Csv, NamesTheLineTheValueAndTheFix) {
  const std::vector<std::array<std::string, 4>> cases{
      {"1,n/a,3\n4,5,6\n", "1", "'n/a' in column 2", "--skip-rows 1"},
      {"x,y\na,NA\nb,2\n", "2", "'NA'", "plain"},
      {"#DIV/0!\n2\n", "1", "'#DIV/0!'", "plain"},
      {"# of items,1\n2,3\n", "1", "'# of items'", "--skip-rows 1"},
      {"y\nabout 1.5\n2\n", "2", "'about 1.5'", "plain"},
      {"-\n2\n", "1", "'-'", "plain"},
      {"1.5 kg\n2\n", "1", "'1.5 kg'", "plain"},
      {"about 1,2.5\n3,4\n", "1", "'about 1'", "--skip-columns 1"},
      {"5%,1\n6%,2\n", "1", "'5%'", "--skip-columns 1"},
      {"$5,1\n$6,2\n", "1", "'$5'", "--skip-columns 1"},
      {"TRUE,1\nFALSE,2\n", "1", "'TRUE'", "plain"},
      {"1,(2)\n", "1", "'(2)'", "plain"},
      {"1,1e999\n", "1", "'1e999'", "double precision"},
      {"1,2,ok\n3,4,ok\n", "1", "'ok' in column 3", "delete"},
      {"x,y\n1,EUR 5\n2,EUR 6\n", "2", "'EUR 5' in column 2", "plain"},
      {"x,y\n1,lost\n2,6\n", "2", "'lost' in column 2", "plain"},
      {"x,y\n1,NA\n2,NA\n", "2", "'NA' in column 2", "plain"},
      {"x,name\n1,a\n1,Total\n", "3", "'Total'", "delete it"},
      {"1.5,2\n\n3,\n", "3", "column 2 is empty", "fill it in"},
      {"1.5,2\n3\n", "2", "column 2 is missing", "fill it in"},
      {",5,6\n1,2,3\n", "1", "column 1 is empty", "fill it in"},
      {"y\n1\n\"\"\n2\n", "3", "column 1 is empty", "fill it in"},
      {"x,y,z\n1,2,\n3,4,\n", "2", "column 3 is empty", "fill it in"},
      {"name,x,y\na,,\nb,1,2\n", "2", "column 2 is empty", "fill it in"},
      {"1.5,2\nx,y\n3,4\n", "2", "'x'", "delete"},
      {"a,1,2\nb,3,4\nTotal,4,6\n", "3", "'Total'", "delete it"},
      {"1.234;5\n", "1", "'1.234'", "--decimal point or --decimal comma"},
      {"\"1,234\",5\n", "1", "'1,234'", "--decimal point"},
      {"1,5;2\n2.5;3\n", "2", "'2.5'", "'1,5' on line 1"},
      {"1,5\n2\n", "1", "'1,5'", "--decimal comma"},
      {"y\n1,5\n2,5\n", "2", "'1,5'", "--decimal comma"},
      {"1,5\n2,05\n", "1", "'1,5'", "--separator comma"},
      {"1,050.5,2\n", "1", "'1,050.5'", "quotes"},
      {"x,y\n1,5,2,5\n", "2", "4 cells", "quotes"},
      {"1 234\n5 678\n", "1", "'1 234'", "--separator space"},
      {"0,1,2\n1.5,2,3\n", "1", "'0', '1'", "--skip-rows 1 to leave it out, or --skip-rows 0"},
      {"land,2020,2021\na,1.5,2\n", "1", "'2020'", "--skip-rows 1"},
      {"id,x\n1,5\n2,6\n", "1", "'id'", "--skip-columns 1 to leave it out, or --skip-columns 0"},
      {",x\n1,5\n1,6\n", "1", "column 1", "--skip-columns 0"},
      {"2 2 2\n1 1 5\n2 2 6\n", "1", "size line", "%%MatrixMarket"},
      {"1,2\n\"3,4\n", "2", "quote", "never closed"},
      {"x,y\n", "1", "no numbers", "commas"},
  };
  for (const auto& [text, line, value, fix] : cases) {
    EXPECT_THAT(complaint(text), testing::AllOf(testing::StartsWith("a.csv:" + line + ": "), testing::HasSubstr(value),
                                                testing::HasSubstr(fix)))
        << text;
  }
  EXPECT_THAT(complaint(""), testing::HasSubstr("empty"));
  EXPECT_THAT(complaint(std::string("1,2\n3\0,4\n", 9)), testing::HasSubstr("not text"));
  EXPECT_THAT(complaint("1,5\n2,5\n"), testing::StartsWith("accepted a.csv:1: '1,5' could be one number or two"));
  EXPECT_THAT(complaint("9007199254740993\n"), testing::HasSubstr("beyond 2^53"));
}

TEST(Csv, OptionsSettleEachDoubt) {
  EXPECT_EQ(table("1.234;5\n", {.decimal = ','}), (ByRows{{1234, 5}}));
  EXPECT_EQ(table("1.234;5\n", {.decimal = '.'}), (ByRows{{1.234, 5}}));
  EXPECT_EQ(table("y\n1,5\n2\n", {.decimal = ','}), (ByRows{{1.5}, {2}}));
  EXPECT_EQ(table("1,5\n2,05\n", {.pairs = Pairs::one_number}), (ByRows{{1.5}, {2.05}}));
  EXPECT_EQ(table("1,5\n2,05\n", {.separator = ','}), (ByRows{{1, 5}, {2, 5}}));
  EXPECT_EQ(table("0,1\n1.5,2\n", {.skip_rows = 1}), (ByRows{{1.5, 2}}));
  EXPECT_EQ(table("0,1\n1.5,2\n", {.skip_rows = 0}), (ByRows{{0, 1}, {1.5, 2}}));
  EXPECT_EQ(table("id,x\n1,5\n2,6\n", {.skip_columns = 1}), (ByRows{{5}, {6}}));
  EXPECT_EQ(table("id,x\n1,5\n2,6\n", {.skip_columns = 0}), (ByRows{{1, 5}, {2, 6}}));
  EXPECT_THAT(complaint("0,1\n1.5,2\n", {.set_by_flags = false}), testing::HasSubstr("{.skip_rows = 1}"));
}

TEST(Csv, ARandomTableInARandomStyleIsReadRightOrDoubted) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int clear = 0;
  constexpr int trials = 2000;
  for (int trial = 0; trial < trials; ++trial) {
    const char separator = ",;\t"[random() % 3];
    const char decimal = separator != ',' && random() % 2 == 0 ? ',' : '.';
    const bool labels = random() % 2 == 0;
    ByRows wanted(1 + random() % 4, std::vector<double>(1 + random() % 4));
    std::string text = random() % 2 == 0 ? "A title\n\n" : "";
    if (random() % 2 == 0) {
      for (std::size_t j = labels ? 0 : 1; j < wanted[0].size(); ++j) (text += "name") += separator;
      text += "y\n";
    }
    for (std::vector<double>& row : wanted) {
      if (labels) (text += "row") += separator;
      for (double& value : row) {
        const std::string whole = std::to_string(static_cast<int>(random() % 60) - 20);
        const std::string fraction = std::array{"", ".5", ".05", ".125"}[random() % 4];
        value = std::stod(whole + fraction);
        text += whole + (fraction.empty() ? "" : decimal + fraction.substr(1)) + separator;
      }
      text.back() = '\n';
    }
    if (complaint(text) != "accepted ") continue;
    ++clear;
    ASSERT_EQ(table(text), wanted) << text;
  }
  EXPECT_GT(clear, 0.85 * trials);
}

}  // namespace
}  // namespace plumbline::io
