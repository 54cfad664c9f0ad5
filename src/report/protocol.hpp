// How the layer, inside each of the program's processes, talks to the launcher. Both come from one build, so nothing
// here is a stored format.
//
// The launcher names a private folder in PLUMBLINE_SESSION. It holds a socket, for messages that are answered before
// the program goes on, and a file of counters that every process maps. Both outlive a crash of the program.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "model/finding.hpp"
#include "report/verdict.hpp"

namespace plumbline::report {

struct Counter {
  enum class Kind : std::uint8_t { unused, checked, unchecked, verified, finding, redirection };

  std::atomic<std::uint64_t> count;
  std::atomic<std::uint64_t> open;  ///< Occurrences of a provisional finding, neither confirmed nor withdrawn.
  Kind kind;
  Verdict verdict;            ///< Of a redirection.
  std::array<char, 78> name;  ///< The routine, if unchecked or a redirection.
};

struct Counters {
  std::atomic<std::uint32_t> used;
  std::array<Counter, 1 << 18> slots;  ///< The file is sparse. When it is full, the last slot is shared.
};

/// Maps the session's counters, creating them if asked. Throws std::system_error.
Counters& map_counters(const std::string& session, bool create);

struct Message {
  enum class Kind : std::uint8_t {
    finding,
    provisional,  ///< A finding that stands if its counter is still open at the end.
    confirmation,
    remark,      ///< Text to print at once, under the source line of the finding's trace.
    limitation,  ///< Text for the summary: something that this run cannot see.
    stop,        ///< Why the run cannot go on.
    site,        ///< Asks whether --at chooses the finding's trace.
    recording,   ///< For --expect: the text is an explain::Recording of the call at the finding's trace.
    conclusion,  ///< A finding that the launcher itself has made, and that has no counter.
  };

  Kind kind{};
  std::uint32_t counter = 0;
  std::uint64_t time = 0;  ///< When the call was made, on the monotonic clock.
  int rank = -1;           ///< In MPI_COMM_WORLD.
  std::string text{};
  model::Finding finding{};
};

enum class Answer : char { go_on = 'g', exit = 'x', chosen = 'c' };

/// The layer's end. Nothing if the launcher is gone.
std::optional<Answer> send(const std::string& session, const Message& message);

/// The launcher's end: a listening socket. Throws std::system_error.
int listen(const std::string& session);
/// Reads a message from an accepted connection.
std::optional<Message> receive(int connection);

}  // namespace plumbline::report
