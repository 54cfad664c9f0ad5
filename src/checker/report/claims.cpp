#include "checker/report/claims.hpp"

#include <unistd.h>

#include <chrono>

#include "checker/report/children.hpp"

namespace plumbline::report {

bool Claims::offer(const Message& finding, std::string text, bool& shown) {
  pid_t process = finding.sender;
  while (process > 1 && process != getpid() && !runners_.contains(process)) process = parent_of(process);
  const auto runner = runners_.find(process);
  if (runner == runners_.end()) return false;
  const std::optional<std::uint64_t> began = runner->second.test_began;
  if (!began || finding.time < *began) return false;
  const bool is_counted = finding.kind != Message::Kind::conclusion && finding.kind != Message::Kind::handled_fault;
  runner->second.offers.push_back(
      {is_counted ? std::optional(finding.counter) : std::nullopt, std::move(text), &shown});
  return true;
}

std::string Claims::answer(const Message& claim, const Counters& counters) {
  using protocol::TestStage;
  const auto stage = static_cast<TestStage>(claim.text.at(0));
  Runner& runner = runners_[claim.sender];
  std::vector<std::string_view> texts;
  for (Offer& offer : runner.offers) {
    // The end of a test decides a provisional finding, as the end of a program does.
    const Counter* counter = offer.counter ? &counters.slots[*offer.counter] : nullptr;
    const std::uint64_t open = counter != nullptr && stage != TestStage::goes_on ? counter->open.load() : 0;
    const std::uint64_t count = counter != nullptr ? counter->count + open : 1;
    if (count <= offer.claimed) continue;
    offer.claimed = count;
    if (stage == TestStage::begins) continue;
    *offer.shown = true;
    if (std::ranges::count(texts, offer.text) == 0) texts.push_back(offer.text);
  }
  if (stage == TestStage::begins)
    runner.test_began = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  if (stage == TestStage::ends) runner.test_began.reset();
  std::string reply;
  for (const std::string_view text : texts) reply.append(reply.empty() ? "" : "\n").append(text);
  return reply;
}

}  // namespace plumbline::report
