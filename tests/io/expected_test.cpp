#include "library/io/expected.hpp"

#include <gtest/gtest.h>

#include "library/io/matrix_file.hpp"

namespace plumbline::io {
namespace {

using Numbers = std::vector<std::complex<double>>;

Numbers values_of(std::string_view text) {
  Numbers values;
  for (const TypedNumber& number : parse_expected(text, "e.txt")) values.push_back(number.value);
  return values;
}

std::string error_for(std::string_view text) try {
  return std::to_string(parse_expected(text, "e.txt").size()) + " numbers";
} catch (const FileError& error) {
  return error.what();
}

TEST(Expected, OneMatrixInManyForms) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): long texts take several literals.
  for (const char* text : {
           "1 -2.5 3\n4 5 600\n",
           "\xEF\xBB\xBF"
           "1,-2.5,3\r\n4,5,600\r\n",
           "1;-2.5;3\r4;5;600",
           "\"1\",\"-2.5\",\"3\"\n\"4\",\"5\",\"600\"",
           "Result of run 7\n\nx\ty\tz\n1\t-2.5\t3\t\n\n4\t5\t600\n",
           "# saved\n+1 \xE2\x88\x92"
           "2.5\xC2\xA0"
           "3. % first\n4.0 0.5E1 6.0D+02 // second",
           "[[  1.   -2.5   3. ]\n [  4.    5.  600. ]]",
           "Out[3]: \narray([[  1. ,  -2.5,   3. ],\n       [  4. ,   5. , 600. ]], dtype=float32)",
           "tensor([[  1.0000,  -2.5000,   3.0000],\n        [  4.0000,   5.0000, 600.0000]], device='cuda:0',\n  "
           "grad_fn=<MmBackward0>)",
           "[np.float64(1.0), np.float64(-2.5), np.float64(3.0), np.float64(4.0), np.float64(5.0), np.float64(600.0)]",
           "C = [1,-2.5,3;4,5,600];",
           "C = [1 -5/2 ...\n 3; 4 5 600]",
           "ans =\n\n  Columns 1 through 2\n\n  1.0000 -2.5000\n  4.0000 5.0000\n\n  Column 3\n\n  3.0000\n600.0000\n",
           "ans =\n\n   1.0e-01 *\n\n  10 -25 30\n  40 50 6000",
           "2\xC3\x97"
           "3 Matrix{Float64}:\n 1.0  -2.5    3.0\n 4.0   5.0  600.0",
           "     [,1] [,2] [,3]\n[1,]    1 -2.5    3\n[2,]    4  5.0  600",
           "[1] 1.0 -2.5 3.0\n[4] 4.0 5.0 600.0",
           "const float expected[2][3] = {{1.f, -2.5f, 3.0f}, {4, 5, 6e2f}};",
           "```text\n1 -2.5 3\n4 5 600\n```",
           "| 1 | -2.5 | 3 |\n| 4 | 5 | 600 |",
           "%%MatrixMarket matrix array real general\n% by columns\n2 3\n1\n4\n-2.5\n5\n3\n600\n",
           "%%MatrixMarket matrix coordinate real general\n2 3 6\n2 3 600\n1 1 1\n2 1 4\n1 2 -2.5\n2 2 5\n1 3 3\n",
       })
    EXPECT_EQ(values_of(text), (Numbers{1, -2.5, 3, 4, 5, 600})) << text;
  // NOLINTEND(bugprone-suspicious-missing-comma)
}

TEST(Expected, ComplexNumbers) {
  for (const char* text :
       {"[1.+2.j 0.-0.5j 3.+0.j]", "[1. +2.j , 0. -0.5j, 3. +0.j ]", "[(1+2j), -0.5j, 3]", "(1,2) (0,-0.5) (3,0)",
        "1.0000 + 2.0000i   0.0000 - 0.5000i   3.0000 + 0.0000i", "1e+0+2e-0im\n-5e-1im\n3"})
    EXPECT_EQ(values_of(text), (Numbers{{1, 2}, {0, -0.5}, 3})) << text;
}

TEST(Expected, TheDigitsSetTheTolerance) {
  const std::vector<std::pair<const char*, double>> cases{
      {"16", 0.5},
      {"16.", 0.5},
      {"-16.00", 0.005},
      {".125", 0.0005},
      {"1.25e3", 5},
      {"1/3", 0},
      {"1.0e+03 *\n0.12", 5},
      {"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 1.000", 0.0005}};
  for (const auto& [text, tolerance] : cases)
    EXPECT_DOUBLE_EQ(parse_expected(text, "e.txt").front().tolerance.real(), tolerance) << text;
}

TEST(Expected, WhatIsAmbiguousOrIncompleteIsRefused) {
  using namespace std::string_view_literals;
  const std::vector<std::pair<std::string_view, const char*>> cases{
      {"1,5;2,5", "e.txt:1: '2,5' could be one number or two"},
      {"1\n1,5\t2", "e.txt:2: '1,5' could be"},
      {R"("1,5","2")", "'1,5' could be"},
      {"1,000.5", "'1,000.5' could be"},
      {",2,3", "a number is missing before '2'"},
      {"#DIV/0!,2\n3,4", "'#DIV/0!' is not a number"},
      {"1,(2.5)", "'(2.5)' could be negative"},
      {"1,,3", "a number is missing before '3'"},
      {"[1 2 ... 8 9]", "left out"},
      {"1 2\n3 4O", "e.txt:2: '4O' is not a number"},
      {"1 - 2", "'-' is not a number"},
      {"50% 1", "'50%' is not a number"},
      {"A = [1 2]\nB = [3 4]", "e.txt:2: 'B' is not a number"},
      {"1\0 \0002\0"sv, "save it as UTF-8"},
      {"just words\n", "there are no numbers in it"},
      {"%%MatrixMarket matrix coordinate real general\n100000 100000 0\n", "more than the limit"}};
  for (const auto& [text, message] : cases)
    EXPECT_NE(error_for(text).find(message), std::string::npos) << error_for(text);
}

}  // namespace
}  // namespace plumbline::io
