#include "explain/units/host_call.hpp"

#include "checker/reference/problem.hpp"
#include "checker/vendors/catalogue.hpp"

namespace plumbline::explain {
namespace {

using contracts::Kind;

// As cudaDataType numbers them.
constexpr Index real_float = 0;
constexpr Index real_double = 1;
constexpr Index complex_float = 4;
constexpr Index entries_per_row = 3;

Index usual_value(const contracts::Parameter& parameter, const HostCall::Values& values) {
  const std::string_view name = parameter.name;
  if (const auto given = values.find(name); given != values.end()) return given->second;
  if (parameter.kind == Kind::data_type) return real_double;
  if (parameter.kind == Kind::compute_type) return 70;  // CUBLAS_COMPUTE_64F
  if (parameter.kind == Kind::letter) return 'S';
  if (parameter.kind == Kind::eigen_mode || name.starts_with("inc")) return 1;
  // Not null, so that optional arrays and descriptors are used.
  if (parameter.kind == Kind::pointer || parameter.kind == Kind::handle) return 8;
  if (parameter.kind != Kind::integer) return 0;
  if (name.starts_with("ld")) return 2 + std::max(values.at("m"), values.at("n"));
  if (name.starts_with("stride") || name == "batchStride") return 200;
  return 2;
}

/// Element i of an array of indices, or of values whose diagonal must be strong. Nothing if any value will do.
std::optional<double> sparse_value(const Call& call, const Operand& operand, Index i) {
  const auto& sparse = call.sparse;
  const auto number = [](Index value) { return static_cast<double>(value); };
  if (operand.name == "vecX.indices" || operand.name == "xInd" || operand.name == "cooRows" ||
      operand.name == "cooCols")
    return number((1 + 3 * i) % 7);
  if (operand.name == "P") return number(i);
  if (call.operation == Operation::sparse_solve && operand.name == "csrVal" && i % entries_per_row == 0) return 9;
  if (call.operation == Operation::incomplete_factor && operand.name != "csrRowPtrA") {
    // Three neighbouring columns, among which is the diagonal's.
    const Index row = i / entries_per_row;
    const Index column =
        std::clamp<Index>(row - 1, 0, call.arguments.value("m") - entries_per_row) + i % entries_per_row;
    if (operand.role == Role::indices) return number(column);
    return column == row ? std::optional(9.0) : std::nullopt;
  }
  if (sparse && operand.name == sparse->minor)
    return number(sparse->base + (i / entries_per_row + i % entries_per_row * 2) % sparse->columns);
  if (sparse && operand.name == sparse->major)
    return number(sparse->base +
                  (sparse->format == contracts::Sparse::Format::coo ? i / entries_per_row : i * entries_per_row));
  return std::nullopt;
}

/// The tau that makes a reflector orthogonal.
double orthogonal_scale(const reference::Problem& problem, Index reflector) {
  const auto vectors = problem.read<Number>(problem.call.operands.front());
  const contracts::ReflectorForm form = problem.call.reflectors;
  const Index k = form.reversed && form.shifted ? reflector + 1 : reflector;
  double square = 1;
  for (Index at = 0; at < (form.in_rows ? vectors.columns : vectors.rows); ++at)
    square += std::norm(form.in_rows ? vectors(k, at) : vectors(at, k));
  return 2 / square;
}

}  // namespace

HostCall::HostCall(const contracts::Routine& routine, Values values, unsigned seed, Index spare)
    : arguments{&routine}, engine_(seed) {
  values.insert({{"m", 7}, {"n", 5}, {"k", 4}, {"nnz", 3 * 7}});
  for (const contracts::Parameter& parameter : routine.parameters) {
    Argument& argument = arguments.list.emplace_back(Argument{parameter, usual_value(parameter, values)});
    const bool is_input = routine.family != "rotg";
    if (const std::string_view name = argument.name; name == "alpha" || name == "y1" || (name == "c" && is_input))
      argument.number = 0.75;
    if (const std::string_view name = argument.name; name == "beta" || (name == "s" && is_input))
      argument.number = -0.5;
    if (parameter.kind == Kind::number && !argument.number) argument.number = 0.5;
    if (argument.number && model::is_complex(argument.element)) *argument.number += Number{0, 0.25};
  }
  if (routine.returns) arguments.add("result", Kind::pointer, 8).element = *routine.returns;
  if (arguments.find("matA") != nullptr) describe_sparse_product(values);
  if (arguments.find("matA") == nullptr && arguments.find("vecX") != nullptr) describe_sparse_vector(values.at("m"));
  if (arguments.find("k2") != nullptr) arguments.add("ipiv.largest", Kind::other_enum, arguments.value("k2"));
  allocate(spare);
}

void HostCall::describe_sparse_product(const Values& values) {
  const Index order = values.at("m");
  for (const char* name : {"matA.rows", "matA.cols", "vecX.size", "vecY.size"})
    arguments.add(name, Kind::integer, order);
  arguments.add("matA.nnz", Kind::integer, entries_per_row * order);
  arguments.add("matA.idxBase", Kind::index_base, values.contains("matA.idxBase") ? values.at("matA.idxBase") : 0);
  arguments.add("matA.fillMode", Kind::fill, 0);
  for (const char* name : {"matA.offsets", "matA.indices"})
    arguments.add(name, Kind::pointer, 8).element = Element::i32;
  for (const char* name : {"matA.values", "vecX.values", "vecY.values"})
    arguments.add(name, Kind::pointer, 8).element = Element::f64;
}

void HostCall::describe_sparse_vector(Index size) {
  arguments.add("vecY.size", Kind::integer, size);
  arguments.add("vecX.nnz", Kind::integer, entries_per_row);
  arguments.add("vecX.scalarType", Kind::data_type, real_double);
  arguments.add("vecX.indices", Kind::pointer, 8).element = Element::i32;
  for (const char* name : {"vecX.values", "vecY.values"}) arguments.add(name, Kind::pointer, 8).element = Element::f64;
}

void HostCall::allocate(Index spare) {
  const Call sizes = contracts::describe(arguments);
  for (const Operand& operand : sizes.operands) {
    Argument* argument = arguments.find(operand.name, ".values");
    if (argument == nullptr) argument = arguments.find(operand.name);
    if (argument == nullptr || argument->number || operand.role == Role::workspace || operand.role == Role::pointers)
      continue;
    // An argument may be two operands, so each array is as long as the longest of its name.
    Address bytes = 0;
    for (const Operand& other : sizes.operands)
      if (other.name == operand.name && other.role != Role::pointers && !other.cells.empty())
        bytes = std::max(bytes, other.cells.range().end - other.pointer);
    const auto make = [&] {
      auto& array = arrays_.emplace_back((bytes + spare * operand.cells.element_bytes) / sizeof(Number) + 1);
      auto* first = reinterpret_cast<char*>(array.data());
      std::uniform_real_distribution<double> draw(-1, 1);
      for (Index at = 0; at + operand.cells.element_bytes <= std::ssize(array) * Index{sizeof(Number)};
           at += operand.cells.element_bytes)
        model::store(operand.element, first + at, {draw(engine_), draw(engine_)});
      return reinterpret_cast<Address>(first);
    };
    if (operand.indirect) argument->targets = std::make_shared<std::vector<Address>>(std::vector{make(), make()});
    argument->value = static_cast<Index>(make());
  }
  const Call call = contracts::describe(arguments);
  for (const Operand& operand : call.operands)
    if (operand.reads() && operand.role != Role::pointers && !call.scalar(operand.name)) fill(call, operand);
}

void HostCall::fill(const Call& call, const Operand& operand) {
  const bool divides = call.operation != Operation::formula || !call.formula.divisor.operand.empty();
  const auto value_for = [&](Index i, Index j, Number now, Index batch) -> Number {
    const auto number = [](Index value) { return static_cast<double>(value); };
    if (operand.numbering == contracts::Numbering::blocks) return number(i + 1);
    if (operand.role == Role::pivots) return number(std::min(i + 2, operand.limit));
    if (const auto value = sparse_value(call, operand, i)) return *value;
    if (operand.name == "param" && i == 0) return -1;
    if (operand.name == "d") return 8;
    if (operand.name == "d1" || operand.name == "d2") return 4;
    if (operand.name == "tau") return orthogonal_scale({call, batch}, i);
    return divides && i == j && operand.storage != Storage::vector ? 9 + now.real() : now;
  };
  for (Index batch = 0; batch < call.batches; ++batch)
    reference::for_each_cell(operand.member(batch), [&](Index i, Index j, void* cell) {
      model::store(operand.element, cell, value_for(i, j, model::load(operand.element, cell), batch));
    });
}

ByteRange HostCall::allocation(Address address) const {
  for (const std::vector<Number>& array : arrays_) {
    const auto begin = reinterpret_cast<Address>(array.data());
    if (address - begin < array.size() * sizeof(Number)) return {begin, begin + array.size() * sizeof(Number)};
  }
  return {};
}

std::vector<std::pair<const contracts::Routine*, HostCall::Values>> every_routine() {
  std::vector<std::pair<const contracts::Routine*, HostCall::Values>> all;
  for (const contracts::Routine& routine : vendors::all_routines()) {
    const auto has = [&](std::string_view name) {
      return std::ranges::count(routine.parameters, name, &contracts::Parameter::name) > 0;
    };
    if (routine.step != contracts::Step::compute || has("elemSize") || has("matB") || has("Adesc") ||
        has("generator") || has("group_count") || has("infos") || routine.family == "rotmg")
      continue;
    // Those with blocks, or with sizes that an earlier step gives, have tests of their own in sparse_test.cpp.
    if (has("descrC") || has("nnzPerRow") || has("mb") || has("ncolors") || routine.family == "csru2csr") continue;
    // sparse_solver_test.cpp has these.
    if (routine.name.starts_with("cusolverRf") || (routine.name.starts_with("cusolverSp") && !has("singularity")))
      continue;
    HostCall::Values values{{"copyValues", 1}, {"nrhs", routine.name.ends_with("potrsBatched") ? 1 : 2}};
    values.insert({{"itype", 1}, {"range", contracts::values_by_position}, {"il", 1}, {"iu", 3}, {"jobvl", 0}});
    if (routine.family == "sort" || routine.family == "gemvi") values["n"] = 7;
    if (has("ds")) values["algo"] = 0;
    if (has("niters") && has("p")) values["p"] = 1;
    if (has("Atype") && !has("computeType"))
      for (const char* type : {"Atype", "Btype", "Ctype"})
        values[type] = routine.name.starts_with("cublasS") ? real_float : complex_float;
    all.emplace_back(&routine, std::move(values));
  }
  return all;
}

}  // namespace plumbline::explain
