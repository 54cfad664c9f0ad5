// --verify on cuBLASLt's fused products, with each of their outputs damaged in turn.
#include <gtest/gtest.h>

#include <list>
#include <random>

#include "checker/contracts/fusion.hpp"
#include "checker/explain/verify/verification.hpp"
#include "checker/reference/reference.hpp"
#include "checker/vendors/catalogue.hpp"

namespace plumbline::explain {
namespace {

using contracts::Kind;

// As cuBLASLt numbers them.
constexpr Index floats = 0;
constexpr Index halves = 2;
constexpr Index e4m3 = 28;
constexpr Index relu_with_mask = 130;
constexpr Index bias_and_gelu_with_aux = 164;
constexpr Index relu_backward_with_sums = 152;
constexpr Index gelu_backward_with_sums = 208;
constexpr Index sums_of_a = 256;
constexpr Index sums_of_b = 512;

struct Form {
  Index epilogue;
  Index inputs = halves;
  Index result = halves;
  Index order = 16;
  Index depth = 16;
  std::vector<const char*> scales{};
};

/// A call of cublasLtMatmul on square matrices in host memory, which hold values from 1/4 to 1 of either sign.
class Product : public Reader {
 public:
  explicit Product(const Form& form) : arguments{vendors::find_routine("cublasLtMatmul")} {
    for (const contracts::Parameter& parameter : arguments.routine->parameters) arguments.list.push_back({parameter});
    arguments.find("alpha")->number = 0.5;
    arguments.find("beta")->number = 0;
    const auto matrix = [&](const std::string& name, Index type, Index rows, Index columns) {
      arguments.find(name)->value = array(type, rows * columns);
      arguments.add(name + ".type", Kind::data_type, type);
      arguments.add(name + ".order", Kind::order, contracts::column_order);
      for (const auto& [field, value] : {std::pair{".rows", rows}, {".cols", columns}, {".ld", rows}})
        arguments.add(name + field, Kind::integer, value);
    };
    matrix("A", form.inputs, form.order, form.depth);
    matrix("B", form.inputs, form.depth, form.order);
    matrix("C", halves, form.order, form.order);
    matrix("D", form.result, form.order, form.order);
    constexpr Index aux_rows = 256;
    for (const auto& [name, type] : {std::pair{"scaleType", floats}, {"biasType", halves}, {"auxType", form.result}})
      arguments.add(name, Kind::data_type, type);
    arguments.add("epilogue", Kind::other_enum, form.epilogue);
    arguments.add("bias", Kind::pointer, array(halves, form.order), "biasType");
    arguments.add("aux", Kind::pointer, array(form.result, aux_rows * form.order), "auxType");
    arguments.add("aux.ld", Kind::integer, aux_rows);
    for (const char* name : form.scales) arguments.add(name, Kind::pointer, array(floats, 1)).element = Element::f32;
  }

  [[nodiscard]] std::optional<Cells> read(const Footprint& cells, Space /*space*/) const override {
    return Cells{cells};
  }
  [[nodiscard]] ByteRange allocation(Address /*address*/) const override { return {}; }

  /// After the reference has run, and `damage` has been done to the named operand.
  Verdict verdict(std::string_view name = {}, void (*damage)(const Operand&) = nullptr) const {
    const Call call = contracts::describe(arguments);
    Verification verification(call, {}, *this, nullptr);
    reference::compute(call);
    if (damage != nullptr) damage(*call.find(name));
    return verification.finish(*this);
  }

  Arguments arguments;

 private:
  Index array(Index type, Index count) {
    const Element element = model::from_cuda_type(type).value_or(Element::byte);
    std::vector<char>& bytes = arrays_.emplace_back(count * model::size_of(element));
    for (Index i = 0; i < count; ++i) {
      const auto draw = static_cast<int>(engine_() % 32);
      const int code = 0x28 + draw / 2 + draw % 2 * 0x80;
      const double value = (draw % 2 == 0 ? 1 : -1) * (0.25 + draw / 43.0);
      model::store(element, &bytes[i * model::size_of(element)], type == e4m3 ? code : value);
    }
    return reinterpret_cast<Index>(bytes.data());
  }

  std::list<std::vector<char>> arrays_;
  std::mt19937 engine_{1};  // NOLINT(*-random-generator-seed): the test must repeat.
};

/// In its last column: a few values by 1, or the top bit of their exponents, or eight bits of a mask.
void spoil(const Operand& output) {
  for (Index i = 0; i < std::min<Index>(output.cells.rows, 2); ++i) {
    auto* cell = reinterpret_cast<std::uint8_t*>(output.cells.at(i, output.cells.columns - 1));
    if (output.element == Element::byte) *cell ^= 0x5f;
    if (output.element != Element::byte) model::store(output.element, cell, model::load(output.element, cell) + 1.0);
  }
}

TEST(VerifyFused, EveryOutputIsJudged) {
  const std::vector<std::pair<Form, std::vector<const char*>>> cases{
      {{relu_with_mask}, {"D", "aux"}},
      {{bias_and_gelu_with_aux}, {"D", "aux"}},
      {{bias_and_gelu_with_aux, halves, halves, 64}, {"D", "aux"}},
      {{relu_backward_with_sums}, {"D", "bias"}},
      {{gelu_backward_with_sums}, {"D", "bias"}},
      {{sums_of_a}, {"D", "bias"}},
      {{sums_of_b}, {"D", "bias"}},
      {{1, e4m3, halves, 16, 16, {"A.scale", "B.scale"}}, {"D"}},
      {{bias_and_gelu_with_aux, e4m3, e4m3, 16, 16, {"A.scale", "D.scale", "D.amax", "aux.scale", "aux.amax"}},
       {"D", "aux", "D.amax", "aux.amax"}}};
  for (const auto& [form, outputs] : cases) {
    const Verdict untouched = Product(form).verdict();
    EXPECT_EQ(untouched.kind, Verdict::Kind::right) << form.epilogue << ": " << untouched.text;
    for (const char* output : outputs)
      EXPECT_EQ(Product(form).verdict(output, spoil).kind, Verdict::Kind::wrong) << form.epilogue << " " << output;
  }
}

TEST(VerifyFused, ALongFastSumOfNarrowFloatsGetsNoVerdict) {
  Product product({1, e4m3, halves, 2, 4096});
  EXPECT_EQ(product.verdict().kind, Verdict::Kind::right);
  product.arguments.add("fastAccum", Kind::other_enum, 1);
  EXPECT_EQ(product.verdict().kind, Verdict::Kind::undecided);
}

}  // namespace
}  // namespace plumbline::explain
