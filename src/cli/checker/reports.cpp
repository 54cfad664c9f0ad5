#include "cli/checker/reports.hpp"

#include <cstdio>

namespace plumbline::cli {

Reports::Reports(const ReportNames& names, const std::vector<std::string>& inputs) {
  std::vector<const Destination*> opened;
  const auto open = [&](std::optional<Destination>& destination, const char* option, const std::string& name) {
    if (name.empty()) return;
    const Destination& added = destination.emplace(option, name);
    for (const Destination* earlier : opened) added.require_apart_from(*earlier);
    for (const std::string& input : inputs) added.require_apart_from(input);
    opened.push_back(&added);
  };
  open(log_, "--log-file", names.log);
  open(json_, "--json", names.json);
  open(sarif_, "--sarif", names.sarif);
  for (const Destination* destination : opened) destination->claim();
}

void Reports::print(const std::string& text) {
  if (!log_ || !log_->write(text)) std::fwrite(text.data(), 1, text.size(), stderr);
}

bool Reports::finish(const report::Report& found) {
  if (json_) json_->write_document(report::to_json(found));
  if (sarif_) sarif_->write_document(report::to_sarif(found));
  bool complete = true;
  for (const auto* destination : {&log_, &json_, &sarif_}) {
    const auto failure = *destination ? (*destination)->failure() : std::nullopt;
    if (failure) std::fprintf(stderr, "plumbline: error: %s\n", failure->c_str());
    complete = complete && !failure;
  }
  return complete;
}

bool Reports::prints_to_terminal() const { return log_ ? log_->is_terminal() : isatty(STDERR_FILENO) != 0; }

bool Reports::takes_standard_output() const { return (json_ && json_->is_dash()) || (sarif_ && sarif_->is_dash()); }

}  // namespace plumbline::cli
