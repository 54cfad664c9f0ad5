// What a program has asked of the CPU device in vain, which explains a failure that a GPU would not have had.
#pragma once

#include <deque>

#include "checker/report/collector.hpp"
#include "checker/report/linkage.hpp"

namespace plumbline::report {

class Obstacles {
 public:
  /// Passes on what is not its own.
  Answer receive(const Message& message, Collector& collector);

  /// Notes for the summary. `linkage` is the program's.
  std::vector<std::string> notes(const Report& report, const Outcome& outcome, const Linkage& linkage);

 private:
  Answer on_driver_request(const Message& message, Collector& collector);
  /// " at fit.cpp:41", or nothing if the program's source has no part in the trace.
  std::string at(const protocol::Trace& trace);

  Symbols symbols_;
  std::map<std::string, std::string> static_runtimes_;  ///< A note for each module.
  std::map<std::string, std::string> driver_users_;
  std::deque<Message> refusals_;
};

/// Why the CPU device cannot run `file`, which has the CUDA runtime inside it.
std::string static_runtime_advice(std::string_view file);

}  // namespace plumbline::report
