// A vendor call's arguments as named values. They can be copied and changed, and a contract turns them into a Call.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/element.hpp"

namespace plumbline::contracts {

using model::Address;
using model::Element;
using model::Footprint;
using model::Index;
using model::Number;

struct Routine;

enum class Kind : std::uint8_t {
  integer,
  number,    ///< A scalar passed by value.
  pointer,   ///< To elements.
  pointers,  ///< To an array of pointers to elements.
  handle,    ///< Opaque: a handle, a descriptor or a stream.
  letter,
  // Enumerations, with the vendor's values. The legacy API's letters are converted to them.
  op,
  fill,
  side,
  diagonal,
  eigen_mode,
  data_type,
  compute_type,
  index_type,
  index_base,
  order,
  other_enum,
  spmv_algorithm,
  spmm_algorithm,
};

/// What an integer stands for, or each integer of an array.
enum class Measure : std::uint8_t { size, leading_dimension, increment, batch_stride, workspace, flag };

struct Parameter {
  Kind kind = Kind::integer;
  Element element = Element::byte;  ///< Of the value, or of what it points to; `byte` for void*.
  std::string_view name{};
  std::string_view typed_by{};  ///< The argument that gives a void*'s element type.
  bool optional = false;        ///< A handle or descriptor that may be null.
  Measure measure = Measure::size;

  bool operator==(const Parameter&) const = default;
};

struct Argument : Parameter {
  Index value = 0;                                        ///< An integer, an enumerator or an address.
  std::optional<Number> number{};                         ///< A scalar's value, once it has been read.
  std::shared_ptr<const std::vector<Address>> targets{};  ///< A pointer array's contents, once they have been read.

  [[nodiscard]] Address address() const { return static_cast<Address>(value); }
  bool operator==(const Argument&) const = default;
};

/// The fields of a descriptor follow the routine's own parameters, under names such as "matA.rows".
struct Arguments {
  const Routine* routine = nullptr;
  bool device_scalars = false;  ///< The handle's pointer mode.
  std::vector<Argument> list{};

  /// The argument named `name` followed by `suffix`, or null.
  [[nodiscard]] const Argument* find(std::string_view name, std::string_view suffix = {}) const;
  [[nodiscard]] Argument* find(std::string_view name, std::string_view suffix = {});
  /// Zero if the routine has no such argument.
  [[nodiscard]] Index value(std::string_view name, std::string_view suffix = {}) const;
  /// Appends an argument that is not one of the routine's parameters.
  Argument& add(const std::string& name, Kind kind, Index value, const std::string& typed_by = {});
  void add(const std::string& name, Measure measure, Index value) { add(name, Kind::integer, value).measure = measure; }
  /// As it would be written in source: "10", "CUBLAS_OP_T", "'U'".
  [[nodiscard]] std::string spell(const Argument& argument) const;
};

/// The values of a Kind::order.
inline constexpr Index column_order = 1;
inline constexpr Index row_order = 2;
/// The values of a Kind::index_type that the checker knows.
inline constexpr Index indices_of_32_bits = 2;
inline constexpr Index indices_of_64_bits = 3;

/// The values of an eigensolver's "range".
inline constexpr Index all_values = 1001;
inline constexpr Index values_by_position = 1002;
inline constexpr Index values_in_interval = 1003;

/// The names in a list that separates them by spaces.
std::vector<std::string_view> words(std::string_view text);

/// The enumerator for one of the legacy API's letters; out of range if the letter means nothing.
Index from_letter(Kind kind, char letter);

/// A legal call that the checker has no model for, such as one on an unknown element type. It counts as not checked.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace plumbline::contracts
