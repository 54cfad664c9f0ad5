#include "checker/explain/expect/recording.hpp"

#include <cstring>

#include "checker/explain/matrix.hpp"
#include "checker/explain/notation.hpp"

namespace plumbline::explain {
namespace {

constexpr Address most_bytes = Address{64} << 20;

/// Another leading dimension, increment or shape may reach well past the cells that the call uses.
ByteRange surroundings(const Operand& operand, Index part, const Reader& reader) {
  const ByteRange cells = operand.part(part).range();
  const Address pointer = operand.part_pointer(part);
  if (operand.space == Space::host) return cells;
  const ByteRange allocation = reader.allocation(pointer);
  const Address reach = std::max<Address>(Address{1} << 18, 4 * std::min(cells.size(), most_bytes));
  const Address end = std::max(cells.end, pointer + std::min(reach, most_bytes / 4));
  return allocation.empty() ? ByteRange{} : ByteRange{pointer, std::min(allocation.end, end)};
}

/// Empty unless `vectors` are those of a decomposition. Of Q, each column that has a reflector gets a value of its own.
std::vector<double> spectrum_for(const Call& call, const Operand& vectors, const Reader& reader) {
  std::vector<double> values;
  if (vectors.storage != Storage::full) return values;
  if (call.operation == Operation::form_q) {
    for (Index left = data_operand(call, 1).cells.rows; left > 0; --left) values.push_back(static_cast<double>(left));
    values.push_back(0);
  } else if (call.operation == Operation::svd || call.operation == Operation::eigen) {
    const auto read = read_output(call, &data_operand(call, 1) - call.operands.data(), reader);
    if (read) std::ranges::transform(read->values, std::back_inserter(values), [](Number x) { return x.real(); });
  }
  return values;
}

struct Writer {
  std::string bytes;

  void raw(const void* data, std::size_t size) { bytes.append(static_cast<const char*>(data), size); }
  template <class T> void value(const T& plain) { raw(&plain, sizeof plain); }
  template <class Sequence> void sequence(const Sequence& items) {
    value(items.size());
    raw(items.data(), items.size() * sizeof items[0]);
  }
};

struct Parser {
  std::string_view bytes;

  void raw(void* data, std::size_t size) { bytes.remove_prefix(bytes.copy(static_cast<char*>(data), size)); }
  template <class T> T value() {
    T plain{};
    raw(&plain, sizeof plain);
    return plain;
  }
  template <class Sequence> Sequence sequence() {
    Sequence items(value<std::size_t>(), typename Sequence::value_type{});
    raw(items.data(), items.size() * sizeof items[0]);
    return items;
  }
};

}  // namespace

std::vector<std::size_t> outputs_of_size(const Call& call, Index count) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    const Operand& operand = call.operands[i];
    const Index rows = operand.cells.rows;
    if (!is_result(operand) || rows > count || operand.cells.columns > count || count % call.batches != 0) continue;
    const Index each = count / call.batches;
    const bool is_triangle = !operand.fill.empty();
    if (each == rows * operand.cells.columns || (is_triangle && each == rows * (rows + 1) / 2)) found.push_back(i);
  }
  return found;
}

std::optional<Output> read_output(const Call& call, std::size_t operand, const Reader& reader) {
  const Operand& output = call.operands[operand];
  const Index rows = output.cells.rows;
  const Index size = rows * output.cells.columns;
  Output result{operand, std::vector<Number>(size * call.batches, std::nan(""))};
  for (Index batch = 0; batch < call.batches; ++batch) {
    const auto cells = output.parts() > 0 ? reader.read(output.member(batch), output.space) : std::nullopt;
    if (!cells) return std::nullopt;
    Matrix matrix(*cells, output);
    matrix.structure = Structure::general;
    matrix.for_each_entry([&](Index i, Index j, Number value) { result.values[batch * size + i + j * rows] = value; });
  }
  result.spectrum = spectrum_for(call, output, reader);
  return result;
}

Recording Recording::before(const Call& call, const Settings& settings, const Reader& reader) {
  std::vector<std::pair<ByteRange, Space>> ranges;
  for (const Operand& operand : call.operands) {
    const bool is_number = operand.role == Role::scalar && call.scalar(operand.name);
    if (is_number || operand.role == Role::workspace || operand.role == Role::pointers) continue;
    // What a zero scalar leaves unread may be read under another one.
    for (Index part = 0; part < (operand.indirect ? operand.parts() : 1); ++part)
      if (operand.part_pointer(part) != 0) ranges.emplace_back(surroundings(operand, part, reader), operand.space);
  }
  std::ranges::sort(ranges, {}, [](const auto& range) { return range.first.begin; });

  Recording recording{call.arguments, settings};
  Address total = 0;
  for (auto next = ranges.begin(); next != ranges.end();) {
    auto [range, space] = *next;
    for (++next; next != ranges.end() && next->first.begin < range.end; ++next)
      range.end = std::max(range.end, next->first.end);
    if (range.empty() || range.size() > most_bytes - total) continue;
    const auto cells = reader.read(model::bytes(reinterpret_cast<const void*>(range.begin), range.size()), space);
    if (!cells) continue;
    const auto* first = reinterpret_cast<const char*>(cells->at.address);
    recording.regions.push_back({range.begin, {first, first + range.size()}});
    total += range.size();
  }
  return recording;
}

void Recording::add_results(const Call& call, Index count, const Reader& reader) {
  for (const std::size_t operand : outputs_of_size(call, count))
    if (auto output = read_output(call, operand, reader)) results.push_back(std::move(*output));
}

std::string Recording::encode() const {
  Writer out;
  out.sequence(arguments.routine->symbol);
  out.value(arguments.device_scalars);
  out.value(settings);
  out.value(arguments.list.size());
  for (const Argument& argument : arguments.list) {
    out.sequence(argument.name);
    out.sequence(argument.typed_by);
    out.value(argument.kind);
    out.value(argument.value);
    out.value(argument.element);
    out.value(argument.number);
    out.sequence(argument.targets ? *argument.targets : std::vector<Address>{});
  }
  out.value(regions.size());
  for (const Region& region : regions) {
    out.value(region.address);
    out.sequence(region.bytes);
  }
  out.value(results.size());
  for (const Output& output : results) {
    out.value(output.operand);
    out.sequence(output.values);
    out.sequence(output.spectrum);
  }
  return std::move(out.bytes);
}

Recording Recording::decode(std::string_view bytes) {
  Parser in{bytes};
  Recording recording{{contracts::find_routine(in.sequence<std::string>()), in.value<bool>()}, in.value<Settings>()};
  for (auto left = in.value<std::size_t>(); left > 0; --left) {
    const auto name = in.sequence<std::string>();
    const auto typed_by = in.sequence<std::string>();
    const auto kind = in.value<contracts::Kind>();
    Argument& argument = recording.arguments.add(name, kind, in.value<Index>(), typed_by);
    argument.element = in.value<Element>();
    argument.number = in.value<std::optional<Number>>();
    if (auto targets = in.sequence<std::vector<Address>>(); !targets.empty())
      argument.targets = std::make_shared<const std::vector<Address>>(std::move(targets));
  }
  for (auto left = in.value<std::size_t>(); left > 0; --left)
    recording.regions.push_back({in.value<Address>(), in.sequence<std::vector<char>>()});
  for (auto left = in.value<std::size_t>(); left > 0; --left)
    recording.results.push_back(
        {in.value<std::size_t>(), in.sequence<std::vector<Number>>(), in.sequence<std::vector<double>>()});
  return recording;
}

}  // namespace plumbline::explain
