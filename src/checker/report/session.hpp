// Runs a program with the layer preloaded, and listens to all its processes until they end.
#pragma once

#include <chrono>
#include <map>

#include "checker/report/inbox.hpp"

namespace plumbline::report {

struct Outcome {
  int exit_code = 0;
  int signal = 0;                               ///< That killed it, or 0.
  bool cut_short = false;                       ///< A process was told to exit.
  std::map<pid_t, std::string> left_running{};  ///< Its orphans that were not waited for, with their names.

  [[nodiscard]] bool failed() const { return exit_code != 0 || signal != 0; }
};

struct Launch {
  std::vector<std::string> program;
  bool output_to_stderr = false;  ///< Standard output is kept for a report.
  /// Once the program has ended, its orphans are waited for until they have made no call for this long.
  std::chrono::duration<double> patience{};
};

class Session {
 public:
  using Listener = std::function<Answer(const Message&)>;

  /// `device` is "gpu" or "cpu".
  explicit Session(const std::string& device);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Passes a value to the layer, which reads it with state::setting(name).
  void set(const std::string& name, const std::string& value);
  void add_to_environment(const std::string& name, const std::string& value) { environment_[name] = value; }

  /// The program shares this process's standard streams, and is sent the signals that this process is sent.
  Outcome run(const Launch& launch, const Listener& on_message);
  /// For the listener: adds text to its answer.
  void reply(std::string_view text) const { inbox_.reply(text); }
  [[nodiscard]] const Counters& counters() const { return inbox_.shared().counters; }

 private:
  Inbox inbox_;
  std::string settings_;
  std::string folder_;  ///< Of a link to the layer, if one is needed.
  std::map<std::string, std::string> environment_;
};

/// Whether this machine has a GPU and a driver that the program can see.
bool has_gpu();

/// Ends this process as the program ended, if that was by a signal.
void raise_if_signalled(const Outcome& outcome);

}  // namespace plumbline::report
