// Where CPython keeps a thread's frames, as offsets in its own structures on x86-64. They hold for all releases of one
// minor version, but not for builds that are free-threaded or trace references.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace plumbline::state {

struct PythonLayout {
  std::string_view version;  ///< How Py_GetVersion's text starts.
  struct {
    std::size_t frame;
    std::optional<std::size_t> in_c_frame;  ///< If set, `frame` leads to a _PyCFrame, which has the frame here.
  } thread;
  struct {
    std::size_t code, caller, instruction, owner;
  } frame;
  struct {
    std::size_t first_line, file, name, line_table, instructions;
  } code;
  struct {
    std::size_t ascii, compact;  ///< The sizes of the two headers that characters may follow.
  } string;

  // The same in every version.
  static constexpr std::size_t next_thread = 8;
  static constexpr std::size_t thread_words = 10;  ///< These hold the next thread and the frame.
  static constexpr std::size_t type = 8;
  static constexpr std::size_t length = 16;
  static constexpr std::size_t bytes_data = 32;
  static constexpr std::size_t string_state = 32;
  /// Frames of this owner and above mark an entry from C, and run none of the program's code.
  static constexpr char first_internal_owner = 3;
  /// A frame's reference to its code may have tags in these bits.
  static constexpr std::size_t reference_tags = 3;
};

inline constexpr std::array<PythonLayout, 4> python_layouts{{
    {"3.11.", {56, 8}, {32, 48, 56, 69}, {72, 112, 120, 136, 184}, {48, 72}},
    {"3.12.", {56, 0}, {0, 8, 56, 70}, {68, 112, 120, 136, 192}, {40, 56}},
    {"3.13.", {72, {}}, {0, 8, 56, 70}, {68, 112, 120, 136, 200}, {40, 56}},
    {"3.14.", {72, {}}, {0, 8, 56, 74}, {68, 112, 120, 136, 208}, {40, 56}},
}};

}  // namespace plumbline::state
