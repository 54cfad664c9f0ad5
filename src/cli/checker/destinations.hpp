// Where the reports of `plumbline check` go. They are opened before the program runs, so that a bad name costs no run.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <vector>

#include "checker/report/descriptor.hpp"

namespace plumbline::cli {

/// Takes the numbers of closed standard streams, so that no file is given one. The program still finds them closed.
void hold_standard_streams();

/// One report's file, or stream. Writing throws nothing, so that a failure costs no other report.
class Destination {
 public:
  /// In `pattern`, "-" is standard output and %p the process number. Throws if it cannot be written.
  Destination(std::string option, std::string_view pattern);

  /// Throws if both reports would go to one file.
  void require_apart_from(const Destination& other) const;
  /// Throws if the report would replace that file.
  void require_apart_from(const std::string& input) const;
  /// Empties the file, so that an old report cannot pass for this run's. Throws if another run is writing it.
  void claim() const;

  /// False if the text did not all arrive.
  bool write(std::string_view text);
  /// Leaves the file empty if it cannot take the whole document.
  void write_document(std::string_view text);

  [[nodiscard]] bool is_terminal() const;
  [[nodiscard]] bool is_dash() const { return path_ == "-"; }
  /// Why a write has failed, if one has.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

 private:
  [[nodiscard]] std::string complaint() const;
  [[nodiscard]] bool is_own_file() const { return S_ISREG(file_.st_mode) && !stream_; }

  std::string option_;
  std::string path_;
  std::optional<int> stream_;  ///< The standard stream that it is.
  report::Descriptor descriptor_;
  struct stat file_{};
  std::optional<std::string> failure_;
};

}  // namespace plumbline::cli
