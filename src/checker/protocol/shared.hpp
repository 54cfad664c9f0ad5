// The memory that the launcher shares with each of the program's processes. Both come from one build, so nothing here
// is a stored format. It uses nothing but libc, so that the preloaded library can use it too.
//
// It is a System V segment, because reaching one takes no descriptor, no path and no room on a disk, and the program
// may have run out of all three. It outlives a crash of the program, and goes when its last user does.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "model/verdict.hpp"

namespace plumbline::protocol {

using model::Verdict;
using model::verdict_count;

/// Holds the segment's number and its token, as "NUMBER:TOKEN".
inline constexpr const char* session_variable = "PLUMBLINE_SESSION";
/// Without it, AddressSanitizer refuses to start behind a preloaded library.
inline constexpr const char* asan_option = "verify_asan_link_order=0";

struct Counter {
  enum class Kind : std::uint8_t { unused, checked, unchecked, verified, finding, redirection, held };

  std::atomic<std::uint64_t> count;
  std::atomic<std::uint64_t> open;  ///< Occurrences of a provisional finding, neither confirmed nor withdrawn.
  Kind kind;
  Verdict verdict;            ///< Of a redirection.
  std::array<char, 78> name;  ///< The routine, if unchecked, held or a redirection.
};

struct Counters {
  [[nodiscard]] std::span<const Counter> in_use() const {
    return std::span(slots).first(std::min<std::size_t>(used, slots.size()));
  }

  std::atomic<std::uint32_t> used;
  std::array<Counter, 1 << 18> slots;  ///< Only those in use take memory. When all are, the last is shared.
};

enum class Answer : char {
  go_on,
  exit,    ///< The user wants the run to end at this finding.
  stop,    ///< The run cannot go on.
  chosen,  ///< --at names the site.
};

/// What the bytes of a letter are.
enum class Subject : std::uint8_t {
  message,
  driver_request,
  failure,     ///< Text: why the layer could not be loaded.
  limitation,  ///< Text for the summary.
  claim,       ///< One TestStage. The reply is the text of findings.
};

/// When a test runner claims findings. The pytest plugin holds these numbers.
enum class TestStage : char { begins = 0, goes_on = 1, ends = 2 };

/// Some code is about to load a library of the GPU's driver, although the program runs on the CPU device.
struct DriverRequest {
  struct Frame {
    std::array<char, 512> module;
    std::uint64_t offset;
  };

  std::array<char, 64> library;
  std::size_t depth;
  std::array<Frame, 24> frames;  ///< Innermost first.
};

/// Carries one letter at a time to the launcher, in pieces, and the answer back.
struct Mailbox {
  pthread_mutex_t writer;    ///< Robust, since its holder may be killed.
  pthread_mutex_t launcher;  ///< Robust, and held for as long as the launcher listens.
  std::atomic<std::uint32_t> bell;
  std::atomic<std::uint32_t> full;
  Subject subject;
  Answer answer;
  pid_t sender;
  std::size_t total;
  std::size_t offset;
  std::size_t reply;  ///< How many bytes the launcher has left in `piece`.
  std::array<char, 1 << 18> piece;
};

struct Shared {
  /// Empty if the launcher has not set it.
  [[nodiscard]] std::string_view setting(std::string_view name) const;

  std::uint64_t token;              ///< On another machine, the segment's number may be that of something else.
  std::array<char, 1024> settings;  ///< "NAME=value", each with a zero after it.
  Mailbox mailbox;
  Counters counters;
};

/// Null, with errno set, if `session` names no session on this machine.
Shared* join(const char* session);

/// Waits until the launcher has dealt with the letter. Nothing if it no longer listens. `reply` is cut to what the
/// launcher has put in it.
std::optional<Answer> deliver(Mailbox& mailbox, Subject subject, std::string_view letter,
                              std::span<char>* reply = nullptr);

/// Returns when `word` is no longer `value`, or a little later in any case.
void doze(std::atomic<std::uint32_t>& word, std::uint32_t value);
void wake(std::atomic<std::uint32_t>& word);
/// Wakes the launcher. Safe in a signal handler.
void ring(Mailbox& mailbox);

}  // namespace plumbline::protocol
