// A call in flight, by the System V x86-64 convention. No code outside this folder knows a register.
// stubs.S and forward.S know these layouts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

namespace plumbline::machine {

using Word = std::uint64_t;

/// One for each vendor function that has a stub.
struct Entry {
  const char* name;
  void* stub;
  void* real;       ///< The vendor's function, once it has been looked up.
  void* route;      ///< The layer's own record of what to do with it.
  bool of_runtime;  ///< It is the CUDA runtime's.
};

/// Stack words that forward.S passes on: more than any routine takes.
inline constexpr int stack_words = 32;

struct Frame {
  static constexpr int integer_registers = 6;

  /// The n-th of the arguments that are integers or pointers. The upper bits of a narrow one are unspecified.
  [[nodiscard]] Word word(int n) const { return n < integer_registers ? integers[n] : stack[n - integer_registers]; }
  /// The return address.
  [[nodiscard]] Word caller() const { return stack[-1]; }
  [[nodiscard]] int status() const { return static_cast<int>(integer_result); }
  void set_status(int status) { integer_result = status; }
  /// Where a value that the function returns is kept.
  void* result(bool is_floating) { return is_floating ? float_results : &integer_result; }

  Word integers[integer_registers];
  Word floats[8];
  Word* stack;  ///< The other arguments.
  Entry* entry;
  Word integer_result;
  Word float_results[2];
};

static_assert(sizeof(Entry) == 40 && sizeof(Frame) == 152);

/// Goes through the real and complex numbers that a call passes by value. No routine has more of them than there are
/// registers for.
class Numbers {
 public:
  explicit Numbers(const Frame& frame) : next_(frame.floats) {}

  const void* take(std::size_t bytes) {
    const Word* first = next_;
    const std::size_t registers = (bytes + sizeof(Word) - 1) / sizeof(Word);
    next_ += registers;
    return first;
  }

 private:
  const Word* next_;
};

/// Calls the function with the frame's arguments, and stores its results there.
extern "C" void plumbline_forward(Frame* frame, void* function);

/// Calls a function that takes integers and pointers, and a few real numbers, and gives its status.
inline int call(void* function, std::span<const Word> words, std::span<const Word> reals = {}) {
  Word stack[stack_words]{};
  Frame frame{};
  frame.stack = stack;
  for (int n = 0; n < std::ssize(words); ++n)
    (n < Frame::integer_registers ? frame.integers[n] : stack[n - Frame::integer_registers]) = words[n];
  for (std::size_t n = 0; n < reals.size(); ++n) frame.floats[n] = reals[n];
  plumbline_forward(&frame, function);
  return frame.status();
}

/// The oldest version of glibc's symbols on this processor.
inline constexpr const char* first_glibc = "GLIBC_2.2.5";

}  // namespace plumbline::machine
