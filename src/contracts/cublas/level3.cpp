// Level 3, and cuBLAS's own routines on whole matrices.
#include <algorithm>

#include "contracts/cublas/entries.hpp"

namespace plumbline::contracts {
namespace {

using enum Structure;

/// The combinations in cublasGemmEx's manual: the scalars' type, that of A and B, and that of C.
constexpr std::array<std::array<Element, 3>, 11> gemm_types{{
    {Element::f16, Element::f16, Element::f16},
    {Element::i32, Element::i8, Element::i32},
    {Element::f32, Element::f16, Element::f16},
    {Element::f32, Element::bf16, Element::bf16},
    {Element::f32, Element::i8, Element::f32},
    {Element::f32, Element::f16, Element::f32},
    {Element::f32, Element::bf16, Element::f32},
    {Element::f32, Element::f32, Element::f32},
    {Element::c32, Element::ci8, Element::c32},
    {Element::c32, Element::c32, Element::c32},
    {Element::f64, Element::f64, Element::f64},
}};

void require_gemm_types(Describer& c) {
  const std::array types{c.element("alpha"), c.element("A"), c.element("C")};
  if (c.element("B") != types[1]) {
    c.reject("Btype", "differs from Atype", "give A and B the same element type");
    return;
  }
  const auto is = [&](Element element) { return std::ranges::count(types, element) > 0; };
  // Newer libraries add 8-bit floating-point and complex half types, which only they can judge.
  if (std::ranges::count(types, Element::c64) == 3 || is(Element::byte) || is(Element::c16)) return;
  if (std::ranges::count(gemm_types, types) == 0)
    c.reject(c.has("computeType") ? "computeType" : "Ctype", "does not go with these types of A, B and C",
             "compute halves, bfloat16 and floats in 32F, doubles in 64F and 8-bit integers in 32I, with C of A's type "
             "or of the compute type");
}

// C = alpha op(A) op(B) + beta C
void gemm(Describer& c) {
  const Op a = c.op("transa");
  const Op b = c.op("transb");
  const Size m = c.size("m");
  const Size n = c.size("n");
  const Size k = c.size("k");
  c.matrix("A", shape(a, m, k), "lda");
  c.matrix("B", shape(b, k, n), "ldb");
  c.matrix("C", {m, n}, "ldc");
  if (c.has("Atype")) require_gemm_types(c);
  c.computes("C", {{"alpha", {"A", a}, {"B", b}}, {"beta", {"C"}}});
}

// C = alpha A B + beta C or alpha B A + beta C, with A symmetric or Hermitian
template <Structure structure> void symm(Describer& c) {
  const bool left = c.left();
  const Size m = c.size("m");
  const Size n = c.size("n");
  c.triangle("A", left ? m : n, structure, "lda");
  c.matrix("B", {m, n}, "ldb");
  c.matrix("C", {m, n}, "ldc");
  c.computes("C", {{"alpha", {left ? "A" : "B"}, {left ? "B" : "A"}}, {"beta", {"C"}}});
}

// One triangle of C = alpha op(A) op(B)' + beta C, where B is A unless the routine has one. The rank-2k routines add
// the mirrored product.
template <Structure structure, bool mirrored> void syrk(Describer& c) {
  constexpr Op mirror = structure == hermitian ? Op::adjoint : Op::transpose;
  const Op op = c.op("trans");
  const Op first = op == Op::none ? Op::none : mirror;
  const Op second = op == Op::none ? mirror : Op::none;
  const Size n = c.size("n");
  const Shape stored = shape(op, n, c.size("k"));
  c.matrix("A", stored, "lda");
  const std::string_view b = c.has("B") ? c.matrix("B", stored, "ldb").name : "A";
  c.triangle("C", n, structure, "ldc");
  const Term product{"alpha", {"A", first}, {b, second}};
  if (!mirrored) {
    c.computes("C", {product, {"beta", {"C"}}});
    return;
  }
  c.computes("C", {product, {"alpha", {b, first}, {"A", second}, structure == hermitian}, {"beta", {"C"}}});
}

// trmm: C = alpha op(A) B or alpha B op(A), in place in the legacy API. trsm: the same with op(A)'s inverse, in place.
template <bool solve> void trmm(Describer& c) {
  const bool left = c.left();
  const Factor a{"A", c.op("trans")};
  const Size m = c.size("m");
  const Size n = c.size("n");
  c.triangle("A", left ? m : n, triangular, "lda");
  c.matrix("B", {m, n}, "ldb");
  if (solve) {
    c.solves("B", a, left, {"alpha", {"B"}});
    return;
  }
  if (c.has("C")) c.matrix("C", {m, n}, "ldc").twin = "B";
  c.computes(c.has("C") ? "C" : "B", {left ? Term{"alpha", a, {"B"}} : Term{"alpha", {"B"}, a}});
}

// C = alpha op(A) + beta op(B). C may be an input that is not transposed.
void geam(Describer& c) {
  const Op a = c.op("transa");
  const Op b = c.op("transb");
  const Size m = c.size("m");
  const Size n = c.size("n");
  c.matrix("A", shape(a, m, n), "lda").twin = a == Op::none ? "C" : "";
  c.matrix("B", shape(b, m, n), "ldb").twin = b == Op::none ? "C" : "";
  c.matrix("C", {m, n}, "ldc");
  c.computes("C", {{"alpha", {"A", a}}, {"beta", {"B", b}}});
}

// C = diag(x) A or A diag(x)
void dgmm(Describer& c) {
  const bool left = c.left("mode");
  const Size m = c.size("m");
  const Size n = c.size("n");
  c.matrix("A", {m, n}, "lda");
  c.vector("x", left ? m : n, "incx").structure = diagonal;
  c.matrix("C", {m, n}, "ldc").twin = "A";
  c.computes("C", {{"", {left ? "x" : "A"}, {left ? "A" : "x"}}});
}

template <bool unpack> void repack(Describer& c) {
  const Size n = c.size("n");
  c.triangle("AP", n, triangular, "", Storage::packed);
  c.triangle("A", n, triangular, "lda");
  c.computes(unpack ? "A" : "AP", {{"", {unpack ? "AP" : "A"}}});
}

/// cublas_api.h overloads the Ex routines in C++, so their signatures are derived from the 64-bit forms.
template <class Function> struct Narrowed;
template <class... Types> struct Narrowed<cublasStatus_t(Types...)> {
  using Type = cublasStatus_t(std::conditional_t<std::is_same_v<Types, std::int64_t>, int, Types>...);
};
#define OVERLOADED(name)                                                                              \
  Signature<std::remove_pointer_t<decltype(static_cast<Narrowed<decltype(cublas##name##_64)>::Type*>( \
      cublas##name))>>::named("cublas" #name),                                                        \
      ENTRY(cublas##name##_64)

void add_gemm(Table& table) {
  table.add("gemm", gemm, "handle transa transb m n k alpha A lda B ldb beta C ldc",
            {ALL_TYPES(CLASSIC, gemm), NEWER(Hgemm), COMPLEX(NEWER, gemm3m)});
  table.add("gemm", gemm, "handle transa transb m n k alpha A lda B ldb beta C ldc batchCount",
            {ALL_TYPES(NEWER, gemmBatched), NEWER(HgemmBatched), NEWER(Cgemm3mBatched)});
  table.add("gemm", gemm, "handle transa transb m n k alpha A lda strideA B ldb strideB beta C ldc strideC batchCount",
            {ALL_TYPES(NEWER, gemmStridedBatched), NEWER(HgemmStridedBatched), NEWER(Cgemm3mStridedBatched)});
  table.add("gemm", gemm, "handle transa transb m n k alpha A:Atype Atype lda B:Btype Btype ldb beta C:Ctype Ctype ldc",
            {NEWER(SgemmEx), NEWER(CgemmEx), NEWER(Cgemm3mEx)});
  table.add("gemm", gemm,
            "handle transa transb m n k alpha:computeType A:Atype Atype lda B:Btype Btype ldb beta:computeType C:Ctype "
            "Ctype ldc computeType algo",
            {OVERLOADED(GemmEx)});
  table.add("gemm", gemm,
            "handle transa transb m n k alpha:computeType A:Atype Atype lda B:Btype Btype ldb beta:computeType C:Ctype "
            "Ctype ldc batchCount computeType algo",
            {OVERLOADED(GemmBatchedEx)});
  table.add("gemm", gemm,
            "handle transa transb m n k alpha:computeType A:Atype Atype lda strideA B:Btype Btype ldb strideB "
            "beta:computeType C:Ctype Ctype ldc strideC batchCount computeType algo",
            {OVERLOADED(GemmStridedBatchedEx)});
#if CUBLAS_VERSION >= 120500
  // All but group_count are arrays, which split_groups() takes apart.
  table.add("gemm", gemm, "handle transa transb m n k alpha A lda B ldb beta C ldc group_count batchCount",
            {REAL(NEWER, gemmGroupedBatched)});
  table.add("gemm", gemm,
            "handle transa transb m n k alpha:computeType A:Atype Atype lda B:Btype Btype ldb beta:computeType C:Ctype "
            "Ctype ldc group_count batchCount computeType",
            {NEWER(GemmGroupedBatchedEx)});
#endif
}

void add_symmetric(Table& table) {
  constexpr std::string_view product = "handle side uplo m n alpha A lda B ldb beta C ldc";
  constexpr std::string_view rank_k = "handle uplo trans n k alpha A lda beta C ldc";
  constexpr std::string_view rank_k_any_type = "handle uplo trans n k alpha A:Atype Atype lda beta C:Ctype Ctype ldc";
  constexpr std::string_view rank_2k = "handle uplo trans n k alpha A lda B ldb beta C ldc";
  table.add("symm", symm<symmetric>, product, {ALL_TYPES(CLASSIC, symm)});
  table.add("hemm", symm<hermitian>, product, {COMPLEX(CLASSIC, hemm)});
  table.add("syrk", syrk<symmetric, false>, rank_k, {ALL_TYPES(CLASSIC, syrk)});
  table.add("syrk", syrk<symmetric, false>, rank_k_any_type, {NEWER(CsyrkEx), NEWER(Csyrk3mEx)});
  table.add("herk", syrk<hermitian, false>, rank_k, {COMPLEX(CLASSIC, herk)});
  table.add("herk", syrk<hermitian, false>, rank_k_any_type, {NEWER(CherkEx), NEWER(Cherk3mEx)});
  table.add("syrkx", syrk<symmetric, false>, rank_2k, {ALL_TYPES(NEWER, syrkx)});
  table.add("herkx", syrk<hermitian, false>, rank_2k, {COMPLEX(NEWER, herkx)});
  table.add("syr2k", syrk<symmetric, true>, rank_2k, {ALL_TYPES(CLASSIC, syr2k)});
  table.add("her2k", syrk<hermitian, true>, rank_2k, {COMPLEX(CLASSIC, her2k)});
}

}  // namespace

void add_level3(Table& table) {
  add_gemm(table);
  add_symmetric(table);
  table.add("trmm", trmm<false>, "handle side uplo trans diag m n alpha A lda B ldb C ldc", {ALL_TYPES(CLASSIC, trmm)});
  table.add("trsm", trmm<true>, "handle side uplo trans diag m n alpha A lda B ldb", {ALL_TYPES(CLASSIC, trsm)});
  table.add("trsm", trmm<true>, "handle side uplo trans diag m n alpha A lda B ldb batchCount",
            {ALL_TYPES(NEWER, trsmBatched)});
  table.add("geam", geam, "handle transa transb m n alpha A lda beta B ldb C ldc", {ALL_TYPES(NEWER, geam)});
  table.add("dgmm", dgmm, "handle mode m n A lda x incx C ldc", {ALL_TYPES(NEWER, dgmm)});
  table.add("tpttr", repack<true>, "handle uplo n AP A lda", {ALL_TYPES(PLAIN, tpttr)});
  table.add("trttp", repack<false>, "handle uplo n A lda AP", {ALL_TYPES(PLAIN, trttp)});
}

}  // namespace plumbline::contracts
