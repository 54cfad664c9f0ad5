// Runs a program with the layer preloaded, and listens to all its processes until it ends.
#pragma once

#include <functional>
#include <map>

#include "report/protocol.hpp"

namespace plumbline::report {

struct Outcome {
  int exit_code = 0;
  int signal = 0;          ///< That killed it, or 0.
  bool cut_short = false;  ///< A process was told to exit.
};

class Session {
 public:
  /// `device` is "gpu" or "cpu".
  explicit Session(const std::string& device);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Passes a value to the layer, which reads it with state::setting(name).
  void set(const std::string& name, const std::string& value) { environment_["PLUMBLINE_" + name] = value; }

  /// The program shares this process's standard streams, and is sent the signals that this process is sent.
  Outcome run(const std::vector<std::string>& program, const std::function<Answer(const Message&)>& on_message);
  [[nodiscard]] const Counters& counters() const { return *counters_; }

 private:
  std::string folder_;
  std::map<std::string, std::string> environment_;
  const Counters* counters_ = nullptr;
};

/// Whether this machine has a GPU and a driver that the program can see.
bool has_gpu();

/// Ends this process as the program ended, if that was by a signal.
void raise_if_signalled(const Outcome& outcome);

}  // namespace plumbline::report
