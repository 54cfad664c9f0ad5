// What the layer, inside each of the program's processes, tells the launcher. A message is answered before the program
// goes on, so it survives a crash.
#pragma once

#include "checker/protocol/finding.hpp"
#include "checker/protocol/shared.hpp"

namespace plumbline::protocol {

struct Message {
  enum class Kind : std::uint8_t {
    finding,
    provisional,  ///< A finding that stands if its counter is still open at the end.
    confirmation,
    remark,          ///< Text to print at once, under the source line of the finding's trace.
    limitation,      ///< Text for the summary: something that this run cannot see.
    stop,            ///< Why the run cannot go on.
    site,            ///< Asks whether --at chooses the finding's trace.
    recording,       ///< For --expect: the text is an explain::Recording of the call at the finding's trace.
    conclusion,      ///< A finding that has no counter: it happened once.
    handled_fault,   ///< The same, if the program fails. If its own signal handler saves it, a note.
    aside,           ///< Text for the summary of a run without errors.
    refusal,         ///< Text for the summary if the program fails: an answer of the CPU device that may be why.
    driver_request,  ///< The code at the finding's trace loads the library that the text names.
    claim,           ///< A test runner asks for its findings. The text is one TestStage.
  };

  Kind kind{};
  std::uint32_t counter = 0;
  std::uint64_t time = 0;  ///< When the call was made, on the monotonic clock.
  int rank = -1;           ///< In MPI_COMM_WORLD.
  std::string text{};      ///< A note's may hold tokens for the finding's mentions.
  Finding finding{};
  pid_t sender = 0;  ///< Known to the launcher only.

  static auto members(auto& m) { return std::tie(m.kind, m.counter, m.time, m.rank, m.text, m.finding); }
};

/// The layer's end. Nothing if the launcher is gone.
std::optional<Answer> send(Mailbox& mailbox, const Message& message);

/// The launcher's end, given a whole letter.
Message decode(Subject subject, std::string_view letter);

}  // namespace plumbline::protocol
