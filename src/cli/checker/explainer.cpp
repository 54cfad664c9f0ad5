#include "cli/checker/explainer.hpp"

#include <fmt/core.h>

#include "checker/explain/expect/judgement.hpp"

namespace plumbline::cli {

using protocol::Answer;
using protocol::Message;

Explainer::Explainer(ExplainOptions options) : options_(std::move(options)) {
  if (!options_.at.empty()) {
    if (!options_.show && !options_.verify && options_.expect.empty())
      throw std::invalid_argument("--at narrows --show, --expect or --verify, and none of them is given");
    filter_.emplace(options_.at);
  }
  if (!options_.expect.empty()) expected_ = io::read_expected(options_.expect);
}

void Explainer::configure(report::Session& session) const {
  session.set("SHOW", options_.show ? "1" : "");
  session.set("VERIFY", options_.verify ? "1" : "");
  session.set("EXPECT", expected_.empty() ? "" : std::to_string(expected_.size()));
  session.set("AT", filter_ ? "1" : "");
}

std::optional<Answer> Explainer::receive(const Message& message) {
  if (message.kind == Message::Kind::site)
    return filter_ && filter_->admits(symbols_.resolve(message.finding.trace)) ? Answer::chosen : Answer::go_on;
  if (message.kind != Message::Kind::recording) return std::nullopt;
  if (!last_ || last_->time < message.time) last_ = message;
  return Answer::go_on;
}

std::vector<std::string> Explainer::conclude(report::Collector& collector) {
  std::vector<std::string> complaints;
  if (!expected_.empty() && !last_)
    complaints.push_back(fmt::format("--expect: no call{} has an output of {} element{}, as many as {} holds",
                                     filter_ ? " at " + options_.at : "", expected_.size(),
                                     expected_.size() == 1 ? "" : "s", options_.expect));
  if (std::string no_site = filter_ ? filter_->complaint() : ""; !no_site.empty())
    complaints.push_back(std::move(no_site));
  if (!last_) return complaints;

  explain::Recording recording = explain::Recording::decode(last_->text);
  const std::string routine = recording.arguments.routine->name;
  auto [finding, text] = explain::judge(std::move(recording), expected_);
  if (finding) {
    finding->trace = last_->finding.trace;
    collector.receive(
        {.kind = Message::Kind::conclusion, .time = last_->time, .rank = last_->rank, .finding = *finding});
  } else {
    const std::string place = report::blamed_frame(symbols_.resolve(last_->finding.trace)).brief();
    collector.receive({.kind = Message::Kind::limitation, .text = fmt::format("{} at {} {}", routine, place, text)});
  }
  return complaints;
}

}  // namespace plumbline::cli
