// The launcher's end of the shared memory.
#pragma once

#include <functional>

#include "checker/protocol/protocol.hpp"

namespace plumbline::report {

using protocol::Answer;
using protocol::Counter;
using protocol::Counters;
using protocol::Mailbox;
using protocol::Message;
using protocol::Shared;

/// Belongs to the thread that made it.
class Inbox {
 public:
  /// Throws std::system_error.
  Inbox();
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox();

  /// The value for `session_variable`.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Shared& shared() const { return *shared_; }

  /// Takes the piece that waits, if one does. If that completes a letter, `answer` is given it.
  void take(const std::function<Answer(const Message&)>& answer);
  /// Adds text to the answer that is being given, as far as it fits.
  void reply(std::string_view text) const;
  /// From now on no process waits for an answer.
  void close();

 private:
  std::string name_;
  Shared* shared_ = nullptr;
  std::string letter_;
  bool open_ = true;
};

}  // namespace plumbline::report
