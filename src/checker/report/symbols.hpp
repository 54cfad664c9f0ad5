// From return addresses to functions and source lines, through the program's debug information.
#pragma once

#include <map>
#include <memory>

#include "checker/protocol/finding.hpp"

struct Dwfl;

namespace plumbline::report {

/// Whose code a frame is, the likeliest to be at fault first.
enum class Standing : std::uint8_t {
  own,
  package,  ///< Installed, and perhaps the user's too.
  system,   ///< A framework's, or Python's.
  hidden,   ///< Plumbline's own, or std::function's. Only suppressions see it.
};

struct Location {
  std::string module{};      ///< Empty for a script's line.
  std::string function{};    ///< Empty if the module has no symbol for it.
  std::uint64_t offset = 0;  ///< From the function's start, or else the module's.
  std::string file{};        ///< Empty without debug information.
  int line = 0;
  Standing standing = Standing::own;

  [[nodiscard]] bool is_script() const { return module.empty() && line > 0; }
  /// Whether it has a line in the program's own source, and not in a system's or a vendor's.
  [[nodiscard]] bool is_users() const;
  /// "fit.cpp:41", or "main+0x1f (app)".
  [[nodiscard]] std::string brief() const;
};

/// Innermost first. An inlined call has a frame of its own.
using Backtrace = std::vector<Location>;

class Symbols {
 public:
  /// Ends at main, or at a thread's first function. A script's lines follow.
  Backtrace resolve(const protocol::Trace& trace);

 private:
  struct Module {
    std::shared_ptr<Dwfl> session;
    /// By offset. Finding one means a search of the symbols and the debug information, and stacks share most of them.
    std::map<std::uint64_t, Backtrace> frames;
  };

  const Backtrace& frames_at(const protocol::CodeAddress& code);

  std::map<std::string, Module> modules_;
};

/// The frame to point at: the innermost in the user's source; or else the best of a script's lines; or else the
/// innermost of all.
const Location& blamed_frame(const Backtrace& backtrace);

}  // namespace plumbline::report
