// The text, JSON and SARIF reports of one run of `plumbline check`.
#pragma once

#include "checker/report/report.hpp"
#include "cli/checker/destinations.hpp"

namespace plumbline::cli {

/// The values of the options. Empty if one is not given.
struct ReportNames {
  std::string log;
  std::string json;
  std::string sarif;
};

class Reports {
 public:
  /// Throws if a file cannot be written, or is named twice, or is one of `inputs`.
  Reports(const ReportNames& names, const std::vector<std::string>& inputs);

  /// Adds to the text report. What its file does not take goes to stderr.
  void print(const std::string& text);
  /// Writes the documents. False, after saying why, if any report is incomplete.
  bool finish(const report::Report& found);

  [[nodiscard]] bool prints_to_terminal() const;
  /// Whether a document goes to standard output, where the program's own would spoil it.
  [[nodiscard]] bool takes_standard_output() const;

 private:
  std::optional<Destination> log_;
  std::optional<Destination> json_;
  std::optional<Destination> sarif_;
};

}  // namespace plumbline::cli
