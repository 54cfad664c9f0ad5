// band-layout: whatever the packing, a band array has unused cells, which people leave zero or unwritten. The array is
// suspect if it has data in cells that the routine skips, and another packing has none there and fewer holes in its
// diagonals.
#include "rules/check.hpp"
#include "rules/wording.hpp"

namespace plumbline::rules {
namespace {

constexpr Index largest_array = Index{1} << 24;

struct Band {
  Index rows;
  Index columns;
  Index lower;
  Index upper;
  Index leading;

  [[nodiscard]] Index diagonals() const { return lower + upper + 1; }
  /// Cells on the diagonal where i - j = d.
  [[nodiscard]] Index length(Index d) const {
    return d >= 0 ? std::min(rows - d, columns) : std::min(rows, columns + d);
  }
};

struct Packing {
  std::string_view description;
  std::string_view formula;
  Index (*index)(const Band& b, Index i, Index j);
};

// clang-format off
constexpr Packing lapack{"", "", [](const Band& b, Index i, Index j) { return b.upper + i - j + j * b.leading; }};
constexpr std::array<Packing, 13> packings{{
    {"packed by diagonals", "(ku + i - j) * n + j",
     [](const Band& b, Index i, Index j) { return (b.upper + i - j) * b.columns + j; }},
    {"packed by diagonals", "(ku + i - j) * m + i",
     [](const Band& b, Index i, Index j) { return (b.upper + i - j) * b.rows + i; }},
    {"packed by diagonals", "(ku + i - j) * n + min(i, j)",
     [](const Band& b, Index i, Index j) { return (b.upper + i - j) * b.columns + std::min(i, j); }},
    {"packed by diagonals, the lowest first", "(kl + j - i) * n + j",
     [](const Band& b, Index i, Index j) { return (b.lower + j - i) * b.columns + j; }},
    {"packed by diagonals, the lowest first", "(kl + j - i) * m + i",
     [](const Band& b, Index i, Index j) { return (b.lower + j - i) * b.rows + i; }},
    {"packed by diagonals, the lowest first", "(kl + j - i) * n + min(i, j)",
     [](const Band& b, Index i, Index j) { return (b.lower + j - i) * b.columns + std::min(i, j); }},
    {"packed by rows", "kl + j - i + i * lda",
     [](const Band& b, Index i, Index j) { return b.lower + j - i + i * b.leading; }},
    {"like a dense matrix", "i + j * lda", [](const Band& b, Index i, Index j) { return i + j * b.leading; }},
    {"like a dense matrix", "i + j * m", [](const Band& b, Index i, Index j) { return i + j * b.rows; }},
    {"packed with its diagonals aligned to the wrong end", "ku + i - j + i * lda",
     [](const Band& b, Index i, Index j) { return b.upper + i - j + i * b.leading; }},
    {"packed with every diagonal starting in column 0", "ku + i - j + min(i, j) * lda",
     [](const Band& b, Index i, Index j) { return b.upper + i - j + std::min(i, j) * b.leading; }},
    {"packed with every diagonal ending in the last column", "ku + i - j + max(i, j) * lda",
     [](const Band& b, Index i, Index j) { return b.upper + i - j + std::max(i, j) * b.leading; }},
    {"packed for gbtrf, with kl spare rows on top", "kl + ku + i - j + j * lda",
     [](const Band& b, Index i, Index j) { return b.lower + b.upper + i - j + j * b.leading; }},
}};
// clang-format on

/// How well a packing explains which of the array's cells hold data.
struct Reading {
  Index cells = 0;
  Index strays = 0;  ///< Data in cells that it does not use.
  Index holes = 0;   ///< Empty cells in diagonals that are not wholly empty.
  bool empty_main_diagonal = false;
  bool symmetric = true;  ///< In where its holes are.
};

std::optional<Reading> read_as(const Packing& packing, const Band& band, const std::vector<bool>& filled,
                               Index extent) {
  Reading reading{.strays = std::count(filled.begin(), filled.begin() + extent, true)};
  std::vector<bool> taken(filled.size());
  for (Index d = -band.upper; d <= band.lower; ++d) {
    Index empty = 0;
    for (Index k = 0; k < band.length(d); ++k) {
      const Index i = k + std::max<Index>(d, 0);
      const Index at = packing.index(band, i, i - d);
      if (at >= std::ssize(filled) || taken[at]) return std::nullopt;
      taken[at] = true;
      empty += filled[at] ? 0 : 1;
      reading.strays -= filled[at] && at < extent ? 1 : 0;
      const bool has_mirror = band.rows == band.columns && band.lower == band.upper;
      const Index mirror = has_mirror ? packing.index(band, i - d, i) : std::ssize(filled);
      reading.symmetric = reading.symmetric && mirror < std::ssize(filled) && filled[mirror] == filled[at];
    }
    reading.cells += std::max<Index>(0, band.length(d));
    if (empty < band.length(d)) reading.holes += empty;
    if (d == 0) reading.empty_main_diagonal = empty == band.length(d);
  }
  return reading;
}

bool is_better(const Reading& other, const Reading& declared) {
  // Boundary conditions leave symmetric holes at the ends of diagonals that were first filled whole.
  if (other.strays > 0 || (declared.symmetric && declared.holes > 0 && !other.symmetric)) return false;
  if (declared.empty_main_diagonal && !other.empty_main_diagonal) return other.holes <= declared.holes;
  return other.holes < declared.holes && (other.holes * 8 <= other.cells || other.holes * 4 <= declared.holes);
}

struct Evidence {
  const Snapshot& array;
  const std::vector<bool>& filled;
  Band band;
  Reading declared;
};

void show_evidence(const Operand& operand, const Evidence& e, Diagnosis& d) {
  d.say("Cells that the routine skips hold {} value{}, and {} of the {} cells that it reads are zero or unwritten.",
        e.declared.strays, e.declared.strays == 1 ? "" : "s",
        e.declared.cells -
            (std::count(e.filled.begin(),
                        e.filled.begin() + std::min(std::ssize(e.filled), e.band.leading * e.band.columns), true) -
             e.declared.strays),
        e.declared.cells);
  d.say("The matrix as the library sees it:");
  for (Index i = 0; i < std::min<Index>(6, e.band.rows); ++i) {
    std::string line;
    for (Index j = 0; j < std::min<Index>(6, e.band.columns); ++j) {
      const bool in_band = i - j <= e.band.lower && j - i <= e.band.upper;
      line += fmt::format("{:>{}}", in_band ? model::to_string(e.array.at(lapack.index(e.band, i, j)), 3) : ".",
                          model::is_complex(operand.element) ? 16 : 10);
    }
    d.say("{}", line);
  }
}

/// The same array, read with kl and ku exchanged: for a symmetric or triangular band, the other triangle.
void explain_exchange(const Call& call, const Operand& operand, const Evidence& e, Diagnosis& d) {
  const bool has_triangle = !operand.fill.empty();
  d.headline = has_triangle
                   ? fmt::format("reads {} as the {} band, but it looks packed as the other one", operand.name,
                                 operand.lower ? "lower" : "upper")
                   : fmt::format("reads {} with kl = {} and ku = {}, but it looks packed with the two exchanged",
                                 operand.name, e.band.lower, e.band.upper);
  show_evidence(operand, e, d);
  if (has_triangle) {
    d.fix = "pass " + propose(d, call, operand.fill, operand.lower ? 1 : 0);
  } else {
    d.fix = "pass " + propose(d, call, "kl", e.band.upper);
    d.fix += " and " + propose(d, call, "ku", e.band.lower);
  }
  d.fix += fmt::format("; or, if it was packed by rows, store element (i, j) at {}[{} + i - j + j * lda]", operand.name,
                       e.band.upper);
}

void explain(const Operand& operand, const Evidence& e, const Packing& packing, Diagnosis& d) {
  d.headline = fmt::format("reads {} in LAPACK band storage, but it looks {}", operand.name, packing.description);
  show_evidence(operand, e, d);
  d.say("With element (i, j) at {}[{}], for kl = {} and ku = {}, every value falls inside the band.", operand.name,
        packing.formula, e.band.lower, e.band.upper);
  d.fix = fmt::format(
      "store element (i, j), counting from 0, at {}[ku + i - j + j * lda], which is {}[{} + i - j + j * {}]",
      operand.name, operand.name, e.band.upper, e.band.leading);
}

void check_band(Inspection& inspection, const Operand& operand) {
  const Call& call = inspection.call;
  const auto allocation = inspection.place(operand, 0).allocation;
  if (!allocation || operand.pointer < allocation->bytes.begin) return;
  const Footprint& cells = operand.cells;
  const Band band{cells.rows, cells.columns, std::max<Index>(0, cells.lower), std::max<Index>(0, cells.upper),
                  call.arguments.value(operand.stride)};
  const auto room = static_cast<Index>(allocation->bytes.end - operand.pointer) / cells.element_bytes;
  const Index extent = std::min(room, band.leading * band.columns);
  // Cells beyond lda x n count only if the allocation is exactly what another packing would take.
  const bool whole = room == band.rows * band.columns || room == band.rows * band.leading;
  const Index size = whole ? room : extent;
  if (size > largest_array) return;
  const auto array = inspection.snapshot(
      model::strided(reinterpret_cast<const void*>(operand.pointer), cells.element_bytes, size, 1), operand.element);
  if (!array) return;

  std::vector<bool> filled(size);
  for (Index k = 0; k < size; ++k) filled[k] = array->at(k) != Number{0} && model::is_finite(array->at(k));
  const auto declared = read_as(lapack, band, filled, extent);
  if (!declared || declared->strays == 0) return;
  const Evidence evidence{*array, filled, band, *declared};

  const Band exchanged{band.rows, band.columns, band.upper, band.lower, band.leading};
  if (const auto other = read_as(lapack, exchanged, filled, size); other && is_better(*other, *declared))
    return inspection.report_contents(operand, Rule::band_layout,
                                      [&](Diagnosis& d) { explain_exchange(call, operand, evidence, d); });
  const Packing* best = nullptr;
  Index fewest_holes = size;
  for (const Packing& packing : packings)
    if (const auto other = read_as(packing, band, filled, size);
        other && is_better(*other, *declared) && other->holes < fewest_holes)
      std::tie(best, fewest_holes) = std::pair{&packing, other->holes};
  if (best != nullptr)
    inspection.report_contents(operand, Rule::band_layout, [&](Diagnosis& d) { explain(operand, evidence, *best, d); });
}

}  // namespace

void check_band_layout(Inspection& inspection) {
  for (const Operand& operand : inspection.call.operands)
    if (operand.storage == contracts::Storage::band && operand.used() && inspection.thorough)
      check_band(inspection, operand);
}

}  // namespace plumbline::rules
