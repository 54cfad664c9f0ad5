// Routines with a sparse result, on random patterns: the reference against dense arithmetic, and --verify against
// damage.
#include <gtest/gtest.h>

#include <random>

#include "checker/explain/verify/verification.hpp"
#include "checker/reference/reference.hpp"
#include "checker/vendors/catalogue.hpp"

namespace plumbline::explain {
namespace {

using contracts::Kind;
using Dense = std::vector<Number>;

/// A program's memory and arguments, by name. The steps of a routine share them.
class Program : public Reader, public contracts::Loader {
 public:
  explicit Program(unsigned seed) : engine(seed), m(draw(1, 9)), n(draw(1, 9)), base(draw(0, 1)) {
    for (const char* name : {"descrA", "descrB", "descrC", "matA", "matB", "matC"})
      values[name + std::string(".idxBase")] = base;
    values.insert({{"m", m}, {"n", n}, {"lda", m}, {"dirA", draw(0, 1)}, {"computeType", 1}});
  }

  Index draw(Index least, Index most) { return least + static_cast<Index>(engine() % (most - least + 1)); }
  template <class T> T* array(const std::string& name) {
    return reinterpret_cast<T*>(arrays_.try_emplace(name, 1024).first->second.data());
  }

  /// Half of its elements are zeros. It goes to the four arguments as CSR, and to the array "A" whole.
  Dense random_matrix(Index rows, Index columns, const std::array<std::string, 4>& names) {
    Dense matrix(rows * columns);
    int count = 0;
    for (Index i = 0; i < rows; ++i) {
      array<int>(names[0])[i] = count + static_cast<int>(base);
      for (Index j = 0; j < columns; ++j) {
        const double value = draw(0, 1) == 0 ? 0 : static_cast<double>(draw(1, 8)) / 4;
        matrix[i + j * rows] = array<double>("A")[i + j * rows] = value;
        if (value == 0) continue;
        array<int>(names[1])[count] = static_cast<int>(j + base);
        array<double>(names[2])[count++] = value;
      }
    }
    array<int>(names[0])[rows] = count + static_cast<int>(base);
    values[names[3]] = count;
    return matrix;
  }
  Dense random_csr(const std::string& letter) {
    return random_matrix(m, n, {"csrRowPtr" + letter, "csrColInd" + letter, "csrVal" + letter, "nnz" + letter});
  }
  Dense random_described(const std::string& name, Index rows, Index columns) {
    values.insert({{name + ".rows", rows}, {name + ".cols", columns}});
    return random_matrix(rows, columns, {name + ".offsets", name + ".indices", name + ".values", name + ".nnz"});
  }

  Call describe(const char* symbol) {
    contracts::Arguments arguments{vendors::find_routine(symbol)};
    for (const contracts::Parameter& parameter : arguments.routine->parameters) {
      const std::string name(parameter.name);
      Argument& argument = arguments.list.emplace_back(Argument{parameter, values[name]});
      if (parameter.kind == Kind::pointer || parameter.kind == Kind::handle) argument.value = address_of(name);
      if (parameter.kind == Kind::number) argument.number = *array<double>(name);
    }
    for (const auto& [name, value] : values)
      if (arguments.find(name) == nullptr && name.find('.') != std::string::npos)
        arguments.add(name, Kind::integer, value);
    for (const std::string name : {"matA", "matB", "matC"})
      for (const std::string part : {".offsets", ".indices", ".values"})
        arguments.add(name + part, Kind::pointer, address_of(name + part)).element =
            part == ".values" ? Element::f64 : Element::i32;
    for (const char* name : {"externalBuffer1", "externalBuffer2"})
      arguments.add(name, Kind::pointer, address_of(name));
    return contracts::describe(std::move(arguments), this);
  }

  bool read(void* to, Address from, Index bytes, Space /*space*/) override {
    std::copy_n(reinterpret_cast<const char*>(from), bytes, static_cast<char*>(to));
    return true;
  }
  [[nodiscard]] std::optional<Cells> read(const Footprint& cells, Space /*space*/) const override {
    return Cells{cells};
  }
  [[nodiscard]] ByteRange allocation(Address /*address*/) const override { return {}; }

  std::mt19937 engine;
  Index m;
  Index n;
  Index base;
  std::map<std::string, Index> values;

 private:
  Index address_of(const std::string& name) { return reinterpret_cast<Index>(array<char>(name)); }

  std::map<std::string, std::vector<double>> arrays_;
};

Dense result_of(const Call& call, Index rows, Index columns) {
  const auto cells_of = [&](std::string_view name) { return Cells{call.find(name)->cells}; };
  const auto matrix = Matrix::sparse(*call.find_sparse(call.formula.result), cells_of, Element::f64);
  Dense corner(rows * columns);
  if (matrix)
    matrix->for_each_entry([&](Index i, Index j, Number value) {
      if (value != Number{0}) corner.at(i + j * rows) += value;
    });
  return corner;
}

/// Runs the routine. Its result must be `wanted`, and --verify must see a change to any one of its numbers.
void expect_result(Program& p, const char* symbol, const Dense& wanted) {
  SCOPED_TRACE(symbol);
  const Call call = p.describe(symbol);
  ASSERT_TRUE(call.violations.empty()) << call.violations.front().message;
  Verification verification(call, {}, p, nullptr);
  reference::compute(call);
  if (!wanted.empty()) {
    EXPECT_EQ(result_of(call, p.m, p.n), wanted);
  }
  const Verdict untouched = Verification(verification).finish(p);
  EXPECT_EQ(untouched.kind, Verdict::Kind::right) << untouched.text;
  for (const Operand& result : call.operands) {
    if (!is_result(result)) continue;
    auto* cell = reinterpret_cast<void*>(result.cells.at(p.draw(0, result.cells.rows - 1), 0));
    const Number right = model::load(result.element, cell);
    model::store(result.element, cell, right + 100.0);
    EXPECT_EQ(Verification(verification).finish(p).kind, Verdict::Kind::wrong) << result.name;
    model::store(result.element, cell, right);
  }
}

void for_many_programs(void (*test)(Program&)) {
  for (unsigned seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    Program program(seed);
    *program.array<double>("alpha") = 2;
    *program.array<double>("beta") = -2;
    test(program);
  }
}

TEST(SparseResults, Sums) {
  for_many_programs([](Program& p) {
    Dense sum = p.random_csr("A");
    const Dense b = p.random_csr("B");
    for (std::size_t e = 0; e < sum.size(); ++e) sum[e] = 2.0 * (sum[e] - b[e]);
    reference::compute(p.describe("cusparseXcsrgeam2Nnz"));
    expect_result(p, "cusparseDcsrgeam2", sum);
  });
}

TEST(SparseResults, Products) {
  for_many_programs([](Program& p) {
    const Index k = p.draw(1, 6);
    const Dense a = p.random_described("matA", p.m, k);
    const Dense b = p.random_described("matB", k, p.n);
    Dense product(p.m * p.n);
    for (Index e = 0; e < p.m * p.n * k; ++e)
      product[e / k] += 2.0 * a[e / k % p.m + e % k * p.m] * b[e % k + e / k / p.m * k];
    p.values.insert({{"matC.rows", p.m}, {"matC.cols", p.n}, {"matC.nnz", 0}});
    expect_result(p, "cusparseSpGEMM_compute", {});
    p.values["matC.nnz"] = std::ssize(product) - std::ranges::count(product, Number{0});
    expect_result(p, "cusparseSpGEMM_copy", product);
  });
}

TEST(SparseResults, BlocksOfAnyShape) {
  for_many_programs([](Program& p) {
    const Dense a = p.random_csr("A");
    for (const char* name : {"rowBlockDim", "colBlockDim", "rowBlockDimC", "colBlockDimC"})
      p.values[name] = p.draw(1, 4);
    reference::compute(p.describe("cusparseXcsr2gebsrNnz"));
    expect_result(p, "cusparseDcsr2gebsr", a);

    p.values["mb"] = (p.m - 1) / p.values["rowBlockDim"] + 1;
    p.values["nb"] = (p.n - 1) / p.values["colBlockDim"] + 1;
    p.values["nnzb"] = *p.array<int>("nnzTotalDevHostPtr");
    for (const std::string name : {"bsrVal", "bsrRowPtr", "bsrColInd"})
      std::copy_n(p.array<double>(name + "C"), 1024, p.array<double>(name + "A"));
    expect_result(p, "cusparseDgebsr2csr", a);
    reference::compute(p.describe("cusparseXgebsr2gebsrNnz"));
    expect_result(p, "cusparseDgebsr2gebsr", a);
  });
}

TEST(SparseResults, WhatIsAboveAThreshold) {
  for_many_programs([](Program& p) {
    Dense kept = p.random_csr("A");
    std::ranges::replace_if(kept, [](Number value) { return value.real() <= 1; }, 0);
    *p.array<double>("threshold") = *p.array<double>("tol") = 1;
    for (const auto& [first, second] : {std::pair{"cusparseDpruneDense2csrNnz", "cusparseDpruneDense2csr"},
                                        {"cusparseDpruneCsr2csrNnz", "cusparseDpruneCsr2csr"},
                                        {"cusparseDnnz_compress", "cusparseDcsr2csr_compress"}}) {
      std::fill_n(p.array<int>("csrRowPtrC"), p.m + 1, -1);
      reference::compute(p.describe(first));
      expect_result(p, second, kept);
    }
  });
}

}  // namespace
}  // namespace plumbline::explain
