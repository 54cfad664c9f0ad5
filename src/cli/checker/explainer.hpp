// The launcher's side of --show, --expect, --verify and --at.
#pragma once

#include "checker/report/collector.hpp"
#include "checker/report/session.hpp"
#include "checker/report/site_filter.hpp"
#include "library/io/expected.hpp"

namespace plumbline::cli {

struct ExplainOptions {
  bool show = false;
  bool verify = false;
  std::string expect;
  std::string at;
};

class Explainer {
 public:
  /// Reads the expected numbers. Throws if they, or the options, are at fault.
  explicit Explainer(ExplainOptions options);

  void configure(report::Session& session) const;
  /// Nothing if the message is not its own.
  std::optional<protocol::Answer> receive(const protocol::Message& message);
  /// Judges the expected numbers, once the program has ended. Gives a complaint for each option that found no call to
  /// apply to.
  std::vector<std::string> conclude(report::Collector& collector);

 private:
  ExplainOptions options_;
  std::vector<io::TypedNumber> expected_;
  std::optional<report::SiteFilter> filter_;
  report::Symbols symbols_;
  std::optional<protocol::Message> last_;
};

}  // namespace plumbline::cli
