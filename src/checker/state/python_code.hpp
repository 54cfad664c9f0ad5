// Reads CPython's code objects without the GIL. All that is read is immutable, and a running frame keeps it alive.
#pragma once

#include <cstring>
#include <set>
#include <unordered_map>

#include "checker/state/python_layout.hpp"
#include "checker/state/site.hpp"

namespace plumbline::state {

template <class T = Address> T field(Address object, std::size_t offset) {
  T value{};
  std::memcpy(&value, reinterpret_cast<const void*>(object + offset), sizeof value);
  return value;
}

/// Not for two threads at once.
class PythonCode {
 public:
  explicit PythonCode(const PythonLayout& layout) : layout_(layout) {}

  /// Null if the instruction has no line, or is Plumbline's own. Equal lines are one object, which lasts.
  const protocol::ScriptLine* line_at(Address code, Address instruction);

 private:
  /// A copy of all that decides a code object's lines. Its address alone does not, since another may be made there.
  struct Known {
    std::string file;
    std::string name;
    std::string line_table;
    int first_line = 0;
    std::unordered_map<Address, const protocol::ScriptLine*> lines{};
  };

  const PythonLayout& layout_;
  std::unordered_map<Address, Known> known_;
  std::set<protocol::ScriptLine> lines_;
};

}  // namespace plumbline::state
