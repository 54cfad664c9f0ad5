// cublasLtMatmul: D = epilogue(alpha op(A) op(B) + beta C), with every shape and option in a descriptor.
#include <cublasLt.h>
#include <fmt/core.h>

#include "contracts/table.hpp"

namespace plumbline::contracts {
namespace {

Shape layout(Describer& c, std::string_view name) {
  return {c.size(c.field(name, ".rows")), c.size(c.field(name, ".cols"))};
}

void require_equal(Describer& c, Size size, Size other) {
  if (size.value != other.value)
    c.reject(size.name, fmt::format("does not match {} = {}", other.name, other.value),
             "a layout gives its matrix's shape as stored, before TRANSA or TRANSB is applied");
}

void matmul(Describer& c) {
  const Op a = c.op("transa");
  const Op b = c.op("transb");
  const auto [m, k] = shape(a, layout(c, "A").rows, layout(c, "A").columns);
  const auto [inner, n] = shape(b, layout(c, "B").rows, layout(c, "B").columns);
  require_equal(c, inner, k);
  require_equal(c, layout(c, "D").rows, m);
  require_equal(c, layout(c, "D").columns, n);
  c.call.batches = std::max<Index>(1, c.integer("D.batchCount"));
  for (const std::string_view name : {"A", "B", "C", "D"}) c.described(name, layout(c, name));
  c.call.operands.back().twin = "C";
  c.computes("D", {{"alpha", {"A", a}, {"B", b}}, {"beta", {"C"}}});
  if (c.call.operation == Operation::nothing) return;

  const Index epilogue = c.integer("epilogue");
  if ((epilogue & CUBLASLT_EPILOGUE_BIAS) != 0) reads(c.vector("bias", m));
  // Only the algorithm knows how much of the workspace it uses, but all that is offered must be there.
  c.workspace("workspace", "", c.integer("workspace") != 0 ? c.integer("workspaceSizeInBytes") : 0).alignment = 16;
  if (epilogue != CUBLASLT_EPILOGUE_DEFAULT || c.element("A") == Element::byte) c.performs(Operation::vendor_only);
}

}  // namespace

void add_lt(Table& table) {
  table.add("LtMatmul", matmul,
            "lightHandle computeDesc alpha:scaleType A:A.type Adesc B:B.type Bdesc beta:scaleType C:C.type Cdesc? "
            "D:D.type Ddesc algo workspace workspaceSizeInBytes stream",
            {ENTRY(cublasLtMatmul)});
}

}  // namespace plumbline::contracts
