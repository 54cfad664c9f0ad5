#include "checker/state/channel.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <mutex>
#include <set>

namespace plumbline::state {
namespace {

using protocol::Counter;
using protocol::Message;

int mpi_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
    if (const char* value = std::getenv(name)) return static_cast<int>(std::strtol(value, nullptr, 10));
  return -1;
}

protocol::Shared* session = nullptr;

/// What a process that has outlived the launcher can still do for a message.
void print_unheard(const Message& message) {
  const protocol::Finding& finding = message.finding;
  if (message.kind == Message::Kind::stop) std::fprintf(stderr, "plumbline: error: %s\n", message.text.c_str());
  if (message.kind == Message::Kind::finding)
    std::fprintf(stderr, "plumbline: after the report: %s[%s]: %s\n",
                 std::string(protocol::to_string(finding.severity)).c_str(),
                 std::string(protocol::info(finding.rule).id).c_str(), finding.headline.c_str());
}

struct Channel {
  protocol::Counters& counters = session->counters;
  int rank = mpi_rank();
  std::mutex mutex;
  std::map<FindingKey, std::uint32_t> findings;
  std::map<std::pair<Counter::Kind, std::string>, std::uint32_t> by_routine;
  std::set<std::string> limitations;

  std::uint32_t claim(Counter::Kind kind, std::string_view name = {}) {
    const std::uint32_t slot = std::min<std::uint32_t>(counters.used++, counters.slots.size() - 1);
    name.copy(counters.slots[slot].name.data(), counters.slots[slot].name.size() - 1);
    counters.slots[slot].kind = kind;
    return slot;
  }

  void post(Message message) const {
    message.rank = rank;
    const auto answer = protocol::send(session->mailbox, message);
    if (!answer) print_unheard(message);
    if (answer != protocol::Answer::exit) return;
    std::fflush(nullptr);
    _exit(EXIT_FAILURE);
  }

  /// The finding's counter, and whether it is new.
  std::pair<std::uint32_t, bool> counter_for(const FindingKey& key) {
    const std::scoped_lock lock(mutex);
    const auto [entry, is_new] = findings.try_emplace(key);
    if (is_new) entry->second = claim(Counter::Kind::finding);
    return {entry->second, is_new};
  }
};

Channel& channel() {
  static Channel& only = *new Channel;
  return only;
}

}  // namespace

std::string setting(std::string_view name) { return std::string(session != nullptr ? session->setting(name) : ""); }

void open_channel(protocol::Shared& joined) {
  session = &joined;
  // The first write to the counters is slow in some sandboxes, and should not fall within a call that is timed.
  channel().counters.used += 0;
}

void Provisional::confirm() const {
  Counter& counter = channel().counters.slots[counter_];
  const bool first = counter.count++ == 0;
  --counter.open;
  if (first) channel().post({Message::Kind::confirmation, counter_});
}

void Provisional::withdraw() const { --channel().counters.slots[counter_].open; }

bool repeat_finding(const FindingKey& key) {
  const std::scoped_lock lock(channel().mutex);
  const auto known = channel().findings.find(key);
  if (known == channel().findings.end()) return false;
  ++channel().counters.slots[known->second].count;
  return true;
}

void send_finding(const FindingKey& key, std::uint64_t time, const MakeFinding& make) {
  const auto [slot, is_new] = channel().counter_for(key);
  ++channel().counters.slots[slot].count;
  if (is_new) channel().post({.kind = Message::Kind::finding, .counter = slot, .time = time, .finding = make()});
}

Provisional send_provisional(const FindingKey& key, std::uint64_t time, const MakeFinding& make) {
  const auto [slot, is_new] = channel().counter_for(key);
  ++channel().counters.slots[slot].open;
  if (is_new) channel().post({.kind = Message::Kind::provisional, .counter = slot, .time = time, .finding = make()});
  return Provisional(slot);
}

void forget_findings() {
  const std::scoped_lock lock(channel().mutex);
  channel().findings.clear();
}

void send_remark(std::string text, Site site) {
  channel().post({.kind = Message::Kind::remark, .text = std::move(text), .finding = {.trace = trace_of(site)}});
}

bool is_chosen_site(Site site) {
  const Message question{.kind = Message::Kind::site, .finding = {.trace = trace_of(site)}};
  return protocol::send(session->mailbox, question) == protocol::Answer::chosen;
}

void send_recording(std::string bytes, Site site, std::uint64_t time) {
  channel().post(
      {.kind = Message::Kind::recording, .time = time, .text = std::move(bytes), .finding = {.trace = trace_of(site)}});
}

void send_limitation(const std::string& text) {
  const std::scoped_lock lock(channel().mutex);
  if (channel().limitations.insert(text).second) channel().post({.kind = Message::Kind::limitation, .text = text});
}

void send_aside(std::string text, std::span<const Site> mentions) {
  Message message{.kind = Message::Kind::aside, .text = std::move(text)};
  for (const Site site : mentions) message.finding.mentions.push_back(trace_of(site));
  channel().post(std::move(message));
}

void send_refusal(std::string text, Site site) {
  channel().post({.kind = Message::Kind::refusal, .text = std::move(text), .finding = {.trace = trace_of(site)}});
}

void send_fault(protocol::Finding finding, bool handled) {
  const Message::Kind kind = handled ? Message::Kind::handled_fault : Message::Kind::conclusion;
  channel().post({.kind = kind, .time = now(), .finding = std::move(finding)});
}

void stop(std::string reason) {
  std::fflush(nullptr);
  channel().post(
      {.kind = Message::Kind::stop, .text = std::move(reason), .finding = {.trace = trace_of(current_stack())}});
  _exit(2);
}

void count_checked() {
  static Counter& counter = channel().counters.slots[channel().claim(Counter::Kind::checked)];
  counter.count.fetch_add(1, std::memory_order_relaxed);
}

void count_verified() {
  static Counter& counter = channel().counters.slots[channel().claim(Counter::Kind::verified)];
  ++counter.count;
}

namespace {

std::atomic<std::uint64_t>& counter_for(Counter::Kind kind, std::string_view routine) {
  const std::scoped_lock lock(channel().mutex);
  const auto [known, is_new] = channel().by_routine.try_emplace({kind, std::string(routine)});
  if (is_new) known->second = channel().claim(kind, routine);
  return channel().counters.slots[known->second].count;
}

}  // namespace

std::atomic<std::uint64_t>& unchecked_counter(std::string_view routine) {
  return counter_for(Counter::Kind::unchecked, routine);
}

std::atomic<std::uint64_t>& held_counter(std::string_view routine) { return counter_for(Counter::Kind::held, routine); }

std::atomic<std::uint64_t>& new_redirection_counter(std::string_view routine, model::Verdict verdict) {
  Counter& counter = channel().counters.slots[channel().claim(Counter::Kind::redirection, routine)];
  counter.verdict = verdict;
  return counter.count;
}

std::uint64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace plumbline::state
