// --verify: did the library compute what the call asked for?
#pragma once

#include <map>

#include "checker/explain/arithmetic.hpp"
#include "checker/explain/verify/claim.hpp"

namespace plumbline::explain {

struct Verdict {
  enum class Kind : std::uint8_t { right, undecided, wrong };

  Kind kind = Kind::right;
  std::string text{};  ///< The evidence, or why there is no verdict.
};

class KeptMatrices;

class Verification {
 public:
  /// Before the call runs: keeps the inputs that it will overwrite. `gpu` may be null.
  Verification(const Call& verified, const Settings& settings, const Reader& reader, Gpu* gpu);

  /// After the call's work has finished.
  Verdict finish(const Reader& reader);

  /// One problem's cells, as they were before the call or are after it. Throws Undecided.
  Cells cells(const Operand& operand, Index batch, bool after);
  /// An operand that the call does not write, in host memory even if cells() leaves it on the GPU.
  Cells on_host(const Operand& operand, Index batch);

  const Call& call;
  const Arithmetic arithmetic;
  const KeptMatrices* factored = nullptr;  ///< Needed for a call that solves with an opaque object.

 private:
  [[nodiscard]] bool stays_on_gpu(const Operand& operand) const;
  [[nodiscard]] bool is_overwritten(const Operand& operand) const;
  [[nodiscard]] Cells fetch(const Operand& operand, const Footprint& cells, bool keep) const;
  [[nodiscard]] Cells read(const Operand& operand, const Footprint& cells) const;
  [[nodiscard]] bool reports_failure(Index batch);
  [[nodiscard]] bool may_be_unrefined() const;
  Verdict verify_problem(Index batch);

  const Reader* reader_;
  Gpu* gpu_;
  bool may_stop_early_;
  std::map<const Operand*, std::vector<Cells>> kept_;
  std::map<const Operand*, Cells> fetched_;
  std::string obstacle_;
};

/// One problem of a call, as the code that states its claims sees it. The functions throw Undecided.
struct Problem {
  /// Thrown for a result that is wrong on its face.
  struct Malformed : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  [[nodiscard]] const Operand& data(int n) const;
  [[nodiscard]] Matrix input(const Operand& operand) const { return {whole.cells(operand, batch, false), operand}; }
  [[nodiscard]] Matrix output(const Operand& operand) const { return {whole.cells(operand, batch, true), operand}; }
  /// The operand, or the sparse matrix, of that name.
  [[nodiscard]] Matrix input(std::string_view name) const;
  [[nodiscard]] Matrix output(std::string_view name) const { return output(*call.find(name)); }
  [[nodiscard]] Number scalar(std::string_view name) const;
  [[nodiscard]] Linear linear(Matrix matrix) const { return explain::linear(std::move(matrix), arithmetic.floor); }

  /// For sums of that many products, element by element.
  [[nodiscard]] Allowance of_products(double terms) const;
  /// For substitution and elimination, line by line. `condition` is that of the triangles divided by.
  [[nodiscard]] Allowance of_substitution(double terms, std::function<double()> condition) const;
  /// For orthogonal transformations, whose error is that many roundings of the given norms.
  [[nodiscard]] Allowance of_norms(double roundings, std::vector<double> norms) const;

  Verification& whole;
  Index batch;
  const Call& call = whole.call;
  const Arithmetic& arithmetic = whole.arithmetic;
};

using Claims = std::vector<Claim>;

// What each operation promises.
#define OPERATION(name, reference, claims, ...) \
  Claims claims(const Problem& problem);  // NOLINT(*-redundant-declaration)
#include "checker/contracts/operations/all.def"

}  // namespace plumbline::explain
