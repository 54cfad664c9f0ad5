// Infers what a kernel touches from its arguments, and from the types of its parameters in its mangled name.
#pragma once

#include "checker/state/kernel.hpp"
#include "checker/state/memory.hpp"

namespace plumbline::state {

class KernelSignature {
 public:
  /// `sizes` are those of the parameters, in bytes.
  KernelSignature(const char* symbol, std::span<const std::size_t> sizes);

  /// `values` points to each argument. The launch has no site yet. Pointers inside structures are passed over, since
  /// nothing says what the kernel does with them.
  [[nodiscard]] KernelLaunch infer(std::span<const void* const> values, Memory& memory) const;

 private:
  struct Parameter {
    enum class Kind : std::uint8_t {
      real,       ///< It cannot select a part of an array.
      integer,    ///< Or anything else of up to a word: a length or an offset.
      structure,  ///< It may hold any number of those.
      pointer,
      untyped,  ///< A word of a kernel whose name has no types. It is a pointer if it points into an allocation.
    };

    Kind kind;
    std::string target{};  ///< The type that it points to, with its qualifiers.
    bool is_const = false;
    bool is_volatile = false;
    bool to_reals = false;
    bool may_hide_const = false;  ///< Its target is a member of a template, whose qualifiers the name does not show.
  };

  struct Pointer {
    std::size_t position;
    Address address;
    const Allocation* array;
    bool may_be_filled = false;     ///< By work whose accesses are not seen.
    bool may_have_partner = false;  ///< What was taken for its end may be the start of the next array.
  };

  static Parameter parameter_of(std::string_view type, std::size_t size);
  [[nodiscard]] bool may_be_flag(const Pointer& pointer) const;
  [[nodiscard]] bool may_end(const Pointer& first, const Pointer& second) const;
  [[nodiscard]] bool is_output(const Pointer& pointer, std::span<const Pointer> all) const;

  std::string_view name_;
  std::vector<Parameter> parameters_;
  bool declares_inputs_ = false;  ///< One of its pointers is to const, so the others are so for a reason.
  bool may_write_more_ = true;    ///< Than its pointer arguments lead to.
};

}  // namespace plumbline::state
