#include "checker/explain/expect/bases.hpp"

#include <complex>
#include <numeric>
#include <utility>
// After <complex>.
#include <cblas.h>
#include <lapacke.h>

namespace plumbline::explain {
namespace {

/// Rounding turns a vector towards its neighbour by about the error of the values over their gap (Davis and Kahan).
/// Values count as one where that angle would be more than this.
constexpr double most_drift = 1.0 / 64;
/// A phase, or a basis, that the digits determine less well than this is given no more room.
constexpr double most_doubt = 0.1;
/// Typed vectors that keep less than this of their length in a space, in some direction, are no basis of it.
constexpr double least_projection = 0.25;
/// Limits on the search for a basis within the digits: rounds, and multiplications in all.
constexpr double most_rounds = 500;
constexpr double most_turning_work = 1e8;
/// A round that leaves more than this of the distance shows that the search has settled.
constexpr double least_progress = 0.999;
/// A search that is cut short with less than this of its first distance left is taken to be on its way to 0.
constexpr double as_good_as_found = 1e-3;

/// Column-major.
struct Block {
  Index rows;
  Index columns;
  std::vector<Number> values = std::vector<Number>(rows * columns);
};

Block product(const Block& a, bool adjoint, const Block& b) {
  Block c{adjoint ? a.columns : a.rows, b.columns};
  const Number one = 1;
  const Number zero = 0;
  if (!c.values.empty() && b.rows > 0)
    cblas_zgemm(CblasColMajor, adjoint ? CblasConjTrans : CblasNoTrans, CblasNoTrans, c.rows, c.columns, b.rows, &one,
                a.values.data(), a.rows, b.values.data(), b.rows, &zero, c.values.data(), c.rows);
  return c;
}

/// The polar factor, which is the nearest matrix with orthonormal columns.
std::optional<Block> orthonormalized(Block a) {
  if (!std::ranges::all_of(a.values, model::is_finite)) return std::nullopt;
  Block u{a.rows, a.columns};
  Block vt{a.columns, a.columns};
  std::vector<double> lengths(a.columns);
  const lapack_int info = LAPACKE_zgesdd(LAPACK_COL_MAJOR, 'S', a.rows, a.columns, a.values.data(), a.rows,
                                         lengths.data(), u.values.data(), u.rows, vt.values.data(), vt.rows);
  return info == 0 && lengths.back() >= least_projection ? std::optional(product(u, false, vt)) : std::nullopt;
}

Number clamped(Number value, const model::TypedNumber& typed, bool complex) {
  const Number low = typed.value - typed.tolerance;
  const Number high = typed.value + typed.tolerance;
  return {std::clamp(value.real(), low.real(), high.real()),
          complex ? std::clamp(value.imag(), low.imag(), high.imag()) : 0};
}

/// The arrays of turn_towards().
struct Turning {
  [[nodiscard]] std::vector<Index> places(Index batch, std::span<const Index> vectors) const {
    std::vector<Index> all;
    for (const Index vector : vectors)
      for (Index element = 0; element < bases.length; ++element) all.push_back(bases.place(batch, vector, element));
    return all;
  }

  void turn_line(const Subspace& line) const {
    const std::vector<Index> cells = places(line.batch, line.vectors);
    Number overlap = 0;
    double doubt = 0;  // A complex phase is known only as well as the digits are.
    for (const Index k : cells) {
      overlap += typed[k].value * std::conj(values[k]);
      if (complex) doubt += std::abs(typed[k].tolerance * values[k]);
    }
    if (std::abs(overlap) == 0 || !model::is_finite(overlap)) return;
    for (const Index k : cells) {
      values[k] *= complex ? overlap / std::abs(overlap) : std::copysign(1.0, overlap.real());
      slack[k] += std::abs(values[k]) * std::min(most_doubt, doubt / std::abs(overlap));
    }
  }

  /// The space's own vectors or, if it is open, all the others.
  [[nodiscard]] Block frame_of(const Subspace& space) const {
    std::vector<Index> vectors = space.is_open ? std::vector<Index>{} : space.vectors;
    for (const Subspace& other : bases.subspaces)
      if (space.is_open && other.batch == space.batch && &other != &space)
        vectors.insert(vectors.end(), other.vectors.begin(), other.vectors.end());
    Block frame{bases.length, std::ssize(vectors)};
    std::ranges::transform(places(space.batch, vectors), frame.values.begin(), [&](Index k) { return values[k]; });
    return frame;
  }

  /// Alternates between the nearest basis and the nearest numbers that the digits allow, since a typed 0 or 0.5 may be
  /// much further from the truth than its neighbours are.
  void turn_space(const Subspace& space) const {
    const std::vector<Index> cells = places(space.batch, space.vectors);
    const Block frame = frame_of(space);
    Block target{bases.length, std::ssize(space.vectors)};
    std::ranges::transform(cells, target.values.begin(),
                           [&](Index k) { return clamped(typed[k].value, typed[k], complex); });
    double finest = most_doubt;
    for (const Index k : cells) finest = std::min(finest, typed[k].tolerance.real());
    const double work = static_cast<double>(cells.size()) * static_cast<double>(frame.columns + target.columns);
    const auto rounds = static_cast<int>(std::clamp(most_turning_work / work, 1.0, most_rounds));

    double first_distance = 0;
    double distance = HUGE_VAL;
    for (int round = 1; round <= rounds; ++round) {
      Block inside = product(frame, false, product(frame, true, target));
      if (space.is_open) std::ranges::transform(target.values, inside.values, inside.values.begin(), std::minus<>());
      const auto basis = orthonormalized(std::move(inside));
      if (!basis) return;
      double squares = 0;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        values[cells[i]] = complex ? basis->values[i] : basis->values[i].real();
        target.values[i] = clamped(values[cells[i]], typed[cells[i]], complex);
        squares += std::norm(values[cells[i]] - target.values[i]);
      }
      const double before = std::exchange(distance, std::sqrt(squares));
      if (distance <= finest || distance > least_progress * before) break;
      if (round == 1) first_distance = distance;
      if (round == rounds && distance < as_good_as_found * first_distance) finest = distance;
    }
    // Projecting the digits' own errors leaves each a part of the others'. They are uniform, so that is rarely thrice.
    constexpr double spread = 3;
    for (const Index k : cells) slack[k] += std::min(most_doubt, spread * finest);
  }

  const Bases& bases;
  bool complex;
  std::span<const model::TypedNumber> typed;
  std::span<Number> values;
  std::span<double> slack;
};

/// Groups vectors by their values. `error` is that of the values, relative to the largest.
void add_subspaces(Bases& bases, Index batch, const std::vector<double>& values, double error) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index vector) { return values[vector]; });
  error *= std::max(std::abs(values[order.front()]), std::abs(values[order.back()]));
  const bool lacks_vectors = std::ssize(values) < bases.length;
  // The vectors that are left out have the value 0.
  double previous = lacks_vectors ? 0 : -HUGE_VAL;
  for (const Index vector : order) {
    const double gap = values[vector] - previous;
    previous = values[vector];
    const bool is_first = vector == order.front();
    if (gap * most_drift > error) {
      if (!is_first) bases.subspaces.back().drift += error / gap;
      bases.subspaces.push_back({.batch = batch, .drift = error / gap});
    } else if (is_first) {
      bases.subspaces.push_back({.batch = batch, .is_open = true});
    }
    bases.subspaces.back().vectors.push_back(vector);
  }
}

}  // namespace

Bases bases_of(const Call& call, const Output& output, const Arithmetic& arithmetic) {
  const Operand& operand = call.operands[output.operand];
  if (output.spectrum.empty()) return {};
  const Footprint& shape = operand.cells;
  const bool in_rows = operand.name == "VT" || (operand.name == "A" && call.arguments.value("jobvt") == 'O');
  Bases bases{in_rows, in_rows ? shape.columns : shape.rows, in_rows ? shape.rows : shape.columns};
  const auto order = static_cast<double>(std::max(shape.rows, shape.columns));
  // Q is what its reflectors make it, and its spectrum only tells the columns that they determine from the others.
  const double error =
      call.operation == Operation::form_q ? 0 : usual_roundings(order) * arithmetic.sum + arithmetic.tolerance;
  const Index each = std::ssize(output.spectrum) / call.batches;
  for (Index batch = 0; batch < call.batches; ++batch) {
    std::vector<double> values(output.spectrum.begin() + batch * each, output.spectrum.begin() + (batch + 1) * each);
    values.resize(std::min(bases.count, bases.length));
    if (std::ranges::all_of(values, model::is_finite)) add_subspaces(bases, batch, values, error);
  }
  return bases;
}

void turn_towards(const Bases& bases, bool complex, std::span<const model::TypedNumber> typed, std::span<Number> values,
                  std::span<double> slack) {
  const Turning turning{bases, complex, typed, values, slack};
  for (const Subspace& space : bases.subspaces)
    space.is_a_line() ? turning.turn_line(space) : turning.turn_space(space);
}

}  // namespace plumbline::explain
