// What the kernels of a band solve report, and the loop that reads it.
#pragma once

#include "library/operations/band_solve/progress.hpp"

#include <functional>
#include <optional>

namespace plumbline::detail::band {

/// It is in one piece, so that one download fetches the sides and the first readings.
class Log {
 public:
  /// Refines the columns from `first_column` on. The readings are those of all columns.
  using Step = std::function<void(Index first_column, backend::Reading* readings)>;

  Log(backend::Backend& backend, Index columns);
  /// On the CPU, with the sides of another. Waits.
  static Log on_host(const Log& source);

  void clear() const;
  [[nodiscard]] backend::Level* sides() const { return levels_.data(); }

  /// Takes steps for as long as that pays. Nothing if the sides show a NaN or Inf.
  [[nodiscard]] std::optional<Outcome> refine(Setting setting, const Step& step) const;

 private:
  [[nodiscard]] Index start_of(int step) const;

  backend::Backend& backend_;
  Index columns_;
  backend::Buffer<backend::Level> levels_;
};

}  // namespace plumbline::detail::band
