#include "checker/reference/assembly.hpp"

#include <numeric>
#include <utility>

#include "checker/reference/entries.hpp"
#include "checker/reference/leftovers.hpp"

namespace plumbline::reference {
namespace {

using contracts::Sparse;
using contracts::Term;
using Chosen = contracts::Pattern::Entries;

/// In epsilons: two squares, their sum and its root.
constexpr double magnitude_roundings = 4;

const Sparse& result_of(const Call& call) {
  return call.sparse_result.value();  // NOLINT(*-optional-access): it throws.
}

/// A step that only counts has no scalars.
Summed scale_of(const Call& call, const Term& term) { return summed(call.scalar(term.scalar).value_or(0)); }

/// The magnitude of the last element to be dropped, in rising order. A dense matrix's zeros count among them.
double percentile(const Call& call, const Entries& entries, double percentage) {
  const Index all = call.sparse ? std::ssize(entries) : result_of(call).rows * result_of(call).columns;
  // cuSPARSE divides in single precision, so that 10% of 10 entries are 2.
  const float share = static_cast<float>(percentage) / 100;
  const auto dropped = static_cast<Index>(std::ceil(static_cast<double>(all) * share));
  const Index place = std::min(std::max<Index>(dropped, 1), all) - 1 - (all - std::ssize(entries));
  if (place < 0) return 0;
  std::vector<double> sizes(entries.size());
  std::ranges::transform(entries, sizes.begin(),
                         [](const Entry& e) { return std::isnan(e.sum.size) ? HUGE_VAL : e.sum.size; });
  std::nth_element(sizes.begin(), sizes.begin() + place, sizes.end());
  return sizes[place];
}

/// Gives whether rounding had a say.
bool drop_small(const Call& call, Entries& entries) {
  const contracts::Pattern& pattern = call.formula.pattern;
  if (pattern.cutoff.empty()) return false;
  double cutoff = call.scalar(pattern.cutoff).value_or(0).real();
  if (pattern.entries == Chosen::above_percentile) cutoff = percentile(call, entries, cutoff);
  const double doubt = magnitude_roundings * model::traits(Problem{call, 0}.data(0).element).epsilon * cutoff;
  bool is_borderline = false;
  std::erase_if(entries, [&](const Entry& entry) {
    const double size = std::abs(entry.sum.value);
    is_borderline = is_borderline || (entry.sum.value.imag() != 0 && std::abs(size - cutoff) <= doubt);
    // A NaN has no place in the order that gives a percentile.
    is_borderline = is_borderline || (std::isnan(size) && pattern.entries == Chosen::above_percentile);
    return !(size > cutoff);
  });
  return is_borderline;
}

/// Puts the entries in the result's order. Unless they are to be `merged`, each line keeps their order and repeats.
void lay_out(Assembly& assembly, const Sparse& result, const Entries& entries, bool merged) {
  const Sparse::Block& block = result.block;
  std::vector<std::array<Index, 3>> places;  // A line, an index if that decides the order, and the entry.
  const auto place_of = [&](const Entry& entry) {
    const std::pair place{entry.row / block.rows, entry.column / block.columns};
    return result.format == Sparse::Format::csc ? std::pair{place.second, place.first} : place;
  };
  places.reserve(entries.size());
  for (const Entry& entry : entries)
    places.push_back({place_of(entry).first, merged ? place_of(entry).second : 0, std::ssize(places)});
  std::ranges::sort(places);

  assembly.offsets.assign(result.lines() + 1, 0);
  std::pair<Index, Index> last{-1, -1};
  for (const auto& place : places) {
    const Entry& entry = entries[place[2]];
    if (std::exchange(last, place_of(entry)) != place_of(entry) || !merged) {
      ++assembly.offsets[last.first + 1];
      assembly.indices.push_back(last.second);
      assembly.values.resize(assembly.values.size() + block.area());
    }
    Summed& cell =
        assembly.values.end()[block.position(entry.row % block.rows, entry.column % block.columns) - block.area()];
    if (cell.size == 0) {
      cell = entry.sum;  // To add it would lose the sign of a zero.
    } else {
      cell += entry.sum;
    }
  }
  std::partial_sum(assembly.offsets.begin(), assembly.offsets.end(), assembly.offsets.begin());
}

Assembly with_own_pattern(const Sources& sources, std::span<const Term> terms) {
  Assembly assembly;
  Entries entries;
  for (const Term& term : terms)
    for (Entry& entry : sources.entries(term, assembly.terms)) {
      if (!term.scalar.empty()) entry.sum = scale_of(sources.call, term) * entry.sum;
      entries.push_back(entry);
    }
  assembly.is_borderline = drop_small(sources.call, entries);
  const Sparse& result = result_of(sources.call);
  lay_out(assembly, result, entries, terms.size() > 1 || result.block.area() > 1);
  return assembly;
}

/// A term's element at any place. Only the elements that are asked for are computed of a product of dense matrices.
std::function<Summed(Index, Index)> sampler(const Sources& sources, const Term& term, Index& terms) {
  if (sources.call.find_sparse(term.left.operand) != nullptr) {
    Entries entries = sources.entries(term, terms);
    merge(entries);
    return [entries = std::move(entries)](Index i, Index j) {
      const auto found = std::ranges::partition_point(
          entries, [=](const Entry& e) { return std::pair{e.row, e.column} < std::pair{i, j}; });
      return found != entries.end() && found->row == i && found->column == j ? found->sum : Summed{};
    };
  }
  Dense<Number> left = sources.dense(term.left);
  Dense<Number> right = term.right.operand.empty() ? Dense<Number>(0, 0) : sources.dense(term.right);
  terms = right.rows;
  return [left = std::move(left), right = std::move(right)](Index i, Index j) {
    Summed sum = right.columns == 0 ? summed(left(i, j)) : Summed{};
    for (Index k = 0; k < right.rows; ++k) sum += summed(left(i, k)) * summed(right(k, j));
    return sum;
  };
}

Assembly at_given_pattern(const Sources& sources, const Term& term) {
  const Sparse& result = result_of(sources.call);
  Assembly assembly;
  assembly.values.assign(result.entries, {0, HUGE_VAL});
  const auto at = sampler(sources, term, assembly.terms);
  const Summed scale = scale_of(sources.call, term);
  contracts::for_each_entry(result, sources.indices(result),
                            [&](Index i, Index j, Index e) { assembly.values[e] = scale * at(i, j); });
  return assembly;
}

void store_integers(const Problem& problem, const Assembly& assembly, std::string_view name) {
  const Operand* array = problem.call.find(name);
  if (array == nullptr || !array->writes()) return;
  const std::vector<Index> integers = integers_for(problem.call, assembly, name);
  Dense<double> numbers(std::ssize(integers), 1);
  numbers.values.assign(integers.begin(), integers.end());
  problem.write(array, numbers);
}

}  // namespace

Assembly assemble(const Call& call, const Fetch& fetch) {
  for (const Operand& operand : call.operands)
    if (operand.role == Role::scalar && !call.scalar(operand.name))
      throw contracts::Unsupported("a scalar that could not be read");
  const Sources sources{call, fetch};
  std::span<const Term> terms = call.formula.terms;
  // The result's own old values come last, and are added where they lie.
  const Term* own = terms.back().left.operand == call.formula.result ? &terms.back() : nullptr;
  if (own != nullptr) terms = terms.first(terms.size() - 1);

  Assembly assembly;
  if (call.operation == Operation::deliver_product) {
    assembly = left_for(call)->product;
    for (Summed& value : assembly.values) value = scale_of(call, terms.front()) * value;
  } else {
    const bool is_given = call.formula.pattern.entries == Chosen::given;
    assembly = is_given ? at_given_pattern(sources, terms.front()) : with_own_pattern(sources, terms);
  }
  if (call.operation == Operation::keep_product) leave(call, {assembly});
  if (own == nullptr) return assembly;
  const Dense<Number> old = sources.dense({result_of(call).values});
  for (Index e = 0; e < std::min(old.rows, std::ssize(assembly.values)); ++e)
    assembly.values[e] += scale_of(call, *own) * summed(old(e));
  return assembly;
}

Index elements_read(const Call& call) {
  Index elements = 0;
  for (const Operand& operand : call.operands)
    if (operand.reads()) elements += operand.cells.rows * operand.cells.columns;
  return elements;
}

std::vector<Index> integers_for(const Call& call, const Assembly& assembly, std::string_view array) {
  const Sparse& result = result_of(call);
  const std::vector<Index>& offsets = assembly.offsets;
  if (array == call.formula.pattern.total) return {std::ssize(assembly.indices)};
  std::vector<Index> integers;
  if (array == call.formula.pattern.counts) {
    for (Index line = 0; line < result.lines(); ++line) integers.push_back(offsets[line + 1] - offsets[line]);
    return integers;
  }
  if (array == result.major && !result.has_offsets()) {
    for (Index line = 0; line < result.lines(); ++line) integers.resize(offsets[line + 1], line);
  } else {
    integers = array == result.major ? offsets : assembly.indices;
  }
  for (Index& integer : integers) integer += result.base;
  return integers;
}

Index assemble_and_store(const Call& call, Index batch) {
  const Problem problem{call, batch};
  const Assembly assembly = assemble(call, [&](const Operand& operand) { return operand.member(batch); });
  const Sparse& result = result_of(call);
  const contracts::Pattern& pattern = call.formula.pattern;
  for (const std::string_view name : {result.major, result.minor, pattern.counts, pattern.total})
    store_integers(problem, assembly, name);
  Dense<Number> values(std::ssize(assembly.values), 1);
  std::ranges::transform(assembly.values, values.data(), &Summed::value);
  problem.write(call.find(result.values), values);
  return std::ssize(assembly.indices);
}

void run_assemble(const Problem& problem) { assemble_and_store(problem.call, problem.batch); }

void run_give_sizes(const Problem& problem) {
  for (const Operand& operand : problem.call.operands)
    if (operand.role == Role::result) problem.set(&operand, static_cast<double>(operand.limit));
}

}  // namespace plumbline::reference
