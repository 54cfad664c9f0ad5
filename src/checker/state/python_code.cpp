#include "checker/state/python_code.hpp"

#include <filesystem>

#include "checker/protocol/pools.hpp"

namespace plumbline::state {
namespace {

/// The characters of a str, as Python holds them.
struct Characters {
  std::string_view bytes;
  std::size_t width;
};

Characters characters_of(Address string, const PythonLayout& layout) {
  const auto bits = field<std::uint8_t>(string, PythonLayout::string_state);
  const std::size_t width = bits >> 2 & 7;
  const bool is_compact = (bits & 0x20) != 0;
  const bool is_ascii = (bits & 0x40) != 0;
  const Address data = is_compact ? string + (is_ascii ? layout.string.ascii : layout.string.compact)
                                  : field(string, layout.string.compact);
  return {{reinterpret_cast<const char*>(data), field(string, PythonLayout::length) * width}, width};
}

std::string to_utf8(Characters text) {
  std::string result;
  for (std::size_t at = 0; at < text.bytes.size(); at += text.width) {
    std::uint32_t point = 0;
    std::memcpy(&point, &text.bytes[at], text.width);
    // Python keeps a byte of a file's name that is not UTF-8 as one of these surrogates.
    if (point < 0x80 || (point >= 0xdc80 && point <= 0xdcff)) {
      result += static_cast<char>(point);
      continue;
    }
    int following = 1 + static_cast<int>(point >= 0x800) + static_cast<int>(point >= 0x10000);
    result += static_cast<char>(0xff80 >> following | point >> 6 * following);
    while (following-- > 0) result += static_cast<char>(0x80 | (point >> 6 * following & 0x3f));
  }
  return result;
}

/// Six bits to a byte, lowest first, with the sign in the lowest bit of all.
int signed_number(std::string_view bytes) {
  unsigned value = 0;
  for (unsigned shift = 0; const char byte : bytes.substr(0, 5)) {
    value |= (byte & 0x3fU) << shift;
    shift += 6;
    if ((byte & 0x40) == 0) break;
  }
  return static_cast<int>(value >> 1) * ((value & 1) != 0 ? -1 : 1);
}

/// The line of an instruction, or 0. An entry of the table starts with the only byte of it whose top bit is set, which
/// holds its form and how many instructions it covers. CPython's InternalDocs/code_objects.md has the forms.
int line_in(std::string_view table, int line, std::ptrdiff_t instruction) {
  enum Form : std::uint8_t { same_line = 10, no_columns = 13, long_form = 14, no_location = 15 };
  for (std::size_t at = 0; at < table.size(); ++at) {
    if ((table[at] & 0x80) == 0) continue;
    const int form = table[at] >> 3 & 15;
    if (form == no_columns || form == long_form) line += signed_number(table.substr(at + 1));
    if (form > same_line && form < no_columns) line += form - same_line;
    instruction -= (table[at] & 7) + 1;
    if (instruction < 0) return form == no_location ? 0 : line;
  }
  return 0;
}

/// Names such as <stdin> are no paths. The launcher does not know the program's working directory.
std::string absolute_name(const std::string& file) {
  std::error_code ignored;
  if (file.starts_with('<')) return file;
  std::filesystem::path whole;
  for (const auto& part : std::filesystem::absolute(file, ignored))
    if (part != ".") whole /= part;
  return whole.empty() ? file : whole.string();
}

}  // namespace

const protocol::ScriptLine* PythonCode::line_at(Address code, Address instruction) {
  const Characters file = characters_of(field(code, layout_.code.file), layout_);
  const Characters name = characters_of(field(code, layout_.code.name), layout_);
  const Address bytes = field(code, layout_.code.line_table);
  const std::string_view table(reinterpret_cast<const char*>(bytes + PythonLayout::bytes_data),
                               field(bytes, PythonLayout::length));
  const int first_line = field<int>(code, layout_.code.first_line);

  Known& known = known_[code];
  if (known.first_line != first_line || known.file != file.bytes || known.name != name.bytes ||
      known.line_table != table)
    known = {std::string(file.bytes), std::string(name.bytes), std::string(table), first_line};
  const auto [entry, is_new] = known.lines.try_emplace(instruction);
  if (is_new && file.bytes != protocol::own_script) {
    const auto offset = static_cast<std::ptrdiff_t>(instruction - code - layout_.code.instructions);
    if (const int line = line_in(table, first_line, offset / 2); line > 0)
      entry->second = &*lines_.insert({absolute_name(to_utf8(file)), line, to_utf8(name)}).first;
  }
  return entry->second;
}

}  // namespace plumbline::state
