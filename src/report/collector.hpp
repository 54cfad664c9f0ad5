// Turns the layer's messages into a report, printing each finding as it comes.
#pragma once

#include <cstdio>

#include "report/protocol.hpp"
#include "report/suppressions.hpp"

namespace plumbline::report {

struct CollectorOptions {
  std::FILE* log = stderr;
  bool colour = false;
  bool quiet = false;   ///< No notes.
  bool strict = false;  ///< A warning counts as an error.
  bool exit_on_first_error = false;
  bool generate_suppressions = false;
  std::vector<Suppression> suppressions{};
};

class Collector {
 public:
  Collector(std::string device, CollectorOptions options) : report_{std::move(device)}, options_(std::move(options)) {}

  Answer receive(const Message& message);
  /// `exited`: the program reached its end, so what is still provisional stands.
  Report finish(const Counters& counters, bool exited);
  [[nodiscard]] bool fails(const Entry& entry) const;

 private:
  struct Folded {
    Entry entry;
    std::vector<std::pair<std::uint32_t, int>> sources{};  ///< Counters, and their ranks.
    bool suppressed = false;
    bool shown = false;
  };

  Entry resolve(const Message& message);
  Folded& fold(const Message& message);
  Answer show(Folded& folded);
  void print(const std::string& text) const;

  Report report_;
  CollectorOptions options_;
  Symbols symbols_;
  std::map<std::string, Folded> folded_;
  std::map<std::uint32_t, Folded*> by_counter_;
};

}  // namespace plumbline::report
