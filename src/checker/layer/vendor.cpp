#include "checker/layer/vendor.hpp"

#include <array>

#include "checker/devices/cpu/replacements.hpp"

namespace plumbline::layer {

using contracts::Kind;

void* vendor_function(const char* name) {
  void* function = setup.on_gpu ? nullptr : emulation::find_replacement(name);
  if (function == nullptr) function = setup.find_real(name);
  if (function == nullptr) throw contracts::Unsupported(std::string("the library has no ") + name);
  return function;
}

Arguments decode(const contracts::Routine& routine, const Frame& frame) {
  Arguments arguments{&routine};
  arguments.list.reserve(routine.parameters.size() + 1);
  int words = 0;
  const std::uint64_t* floats = frame.floats;  // No routine has more scalars than there are registers for them.
  for (const contracts::Parameter& parameter : routine.parameters) {
    contracts::Argument& argument = arguments.list.emplace_back(contracts::Argument{parameter});
    if (parameter.kind == Kind::number) {
      argument.number = model::load(parameter.element, floats);
      floats += (model::size_of(parameter.element) + 7) / 8;
      continue;
    }
    // The upper bits of a narrow argument's word are unspecified.
    const std::uint64_t bits = word(frame, words++);
    const bool is_address =
        parameter.kind == Kind::pointer || parameter.kind == Kind::pointers || parameter.kind == Kind::handle;
    if (is_address || parameter.element == model::Element::i64) {
      argument.value = static_cast<Index>(bits);
    } else if (parameter.element == model::Element::i32) {
      argument.value = static_cast<std::int32_t>(bits);
    } else {
      const auto letter = static_cast<unsigned char>(bits);
      argument.value =
          parameter.kind == Kind::letter ? letter : contracts::from_letter(parameter.kind, static_cast<char>(letter));
    }
  }
  return arguments;
}

int call_vendor(const contracts::Routine& routine, const Arguments& arguments) {
  std::array<std::uint64_t, stack_words> stack{};
  Frame frame{};
  frame.stack = stack.data();
  for (int n = 0; const contracts::Parameter& parameter : routine.parameters) {
    (n < 6 ? frame.integers[n] : stack[n - 6]) = arguments.value(parameter.name);
    ++n;
  }
  const Inside inside;
  plumbline_forward(&frame, vendor_function(std::string(routine.symbol).c_str()));
  return static_cast<int>(frame.integer_result);
}

}  // namespace plumbline::layer
