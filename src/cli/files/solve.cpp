// plumbline solve A B: finds the structure of A and takes the solve that fits. Messages speak of files and flags.
#include <fmt/core.h>

#include <plumbline/plumbline.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "cli/commands.hpp"
#include "cli/files/file_command.hpp"
#include "cli/files/structure.hpp"

namespace plumbline::cli {
namespace {

struct SolveSettings {
  std::string triangle = "auto";
  bool unit_diagonal = false;
  int dense_limit = 16384;  ///< 2 GiB of doubles, which a CPU factors in about a minute
  std::optional<double> tolerance;
};

/// A band is worth its own solve if it is at most this share of a row; beyond that, blocked dense elimination wins.
constexpr double narrow_share = 0.125;

template <class T> BandMatrix<T> to_band(Device device, const io::MatrixFile& a, Bandwidths band) {
  std::vector<BandDiagonal<T>> diagonals;
  for (Index offset = -band.lower; offset <= band.upper; ++offset) {
    diagonals.push_back({offset, std::vector<T>(a.rows - std::abs(offset))});
  }
  for (Index position = 0; position < a.stored(); ++position) {
    const io::Entry e = a.entry(position);
    if (e.value != 0.0) diagonals[band.lower + e.column - e.row].values[std::min(e.row, e.column)] = e.as<T>();
  }
  return BandMatrix<T>::from_diagonals(device, a.rows, a.columns, diagonals);
}

/// Each way to solve fills `x` and returns the lines to print.
class System {
 public:
  System(Device device, io::MatrixFile& a, io::MatrixFile& b, const SolveSettings& settings)
      : device_(device), a_(a), b_(b), settings_(settings), band_(bandwidths_of(a)) {}

  Outcome solve() {
    const bool is_triangle =
        settings_.triangle != "auto" || settings_.unit_diagonal || band_.lower == 0 || band_.upper == 0;
    std::string facts;
    try {
      facts = is_triangle ? solve_triangle() : solve_full();
    } catch (const Error& error) {
      throw std::runtime_error(fmt::format("{}: {}", a_.name, explained(error)));
    }
    return {std::move(x_), device_, std::move(facts)};
  }

 private:
  /// The library's cause, with a fix that speaks of commands and flags where its own names functions or options.
  static std::string explained(const Error& error) {
    const std::string_view message = error.what();
    const std::string_view cause = message.substr(0, message.find(';'));
    if (error.code() == ErrorCode::not_converged || error.code() == ErrorCode::not_positive_definite) {
      return fmt::format("{}; the matrix is beyond --dense-limit, so it was left to conjugate gradients: raise that{}",
                         cause, error.code() == ErrorCode::not_converged ? ", or --tolerance" : "");
    }
    if (error.code() != ErrorCode::singular || message.find("least_squares") == std::string_view::npos)
      return error.what();
    return fmt::format("{}; 'plumbline lstsq' takes singular matrices", cause);
  }

  /// Calls action(T{}, b, x) with both on the device.
  template <class Action> void fill_x(Action action) {
    x_ = blank_result(b_, b_.rows, b_.columns);
    with_element_type(a_, [&]<class T>(T zero) {
      const MatrixView<T> sides = on_device<T>(device_, b_);
      compute_into<T>(x_, device_, [&](const MatrixView<T>& out) { action(zero, sides, out); });
    });
  }

  static std::string accuracy(const SolveInfo& info) {
    warn_of_few_digits(info.error_bound);
    return fmt::format("condition: {:.3g}\nerror bound: {}\n", info.condition, info.error_bound);
  }

  [[nodiscard]] bool fits_dense() const { return !a_.is_sparse || a_.rows <= settings_.dense_limit; }

  [[nodiscard]] bool is_tridiagonal() const { return a_.rows > 2 && band_.lower <= 1 && band_.upper <= 1; }

  /// Pivoting widens the band by `lower`, and the factors may take as much room as a dense matrix at the limit.
  [[nodiscard]] bool fits_band() const {
    const auto order = static_cast<double>(a_.rows);
    const double width = static_cast<double>(band_.lower) + static_cast<double>(band_.upper) + 1;
    const double factors = order * (width + static_cast<double>(band_.lower));
    return is_tridiagonal() ||
           (width <= narrow_share * order && (!a_.is_sparse || std::sqrt(factors) <= settings_.dense_limit));
  }

  SolveInfo by_band() {
    SolveInfo info;
    fill_x([&]<class T>(T, const auto& b, const auto& x) {
      info = plumbline::solve(to_band<T>(device_, a_, band_), b, x);
    });
    return info;
  }

  SolveInfo by_dense(bool definite) {
    SolveInfo info;
    fill_x([&]<class T>(T, const auto& b, const auto& x) {
      const MatrixView<T> a = on_device<T>(device_, a_);
      info = definite ? plumbline::solve(positive_definite(a), b, x) : plumbline::solve(a, b, x);
    });
    return info;
  }

  std::string by_iteration() {
    ConjugateGradientInfo worst;
    fill_x([&]<class T>(T, const auto& b, const auto& x) {
      const CsrMatrix<T> a = to_csr<T>(device_, a_);
      ConjugateGradientOptions<T> options;
      options.tolerance = settings_.tolerance.value_or(options.tolerance);
      for (Index j = 0; j < b.columns(); ++j) {
        const ConjugateGradientInfo info = conjugate_gradient(a, b.column(j), x.column(j), options);
        worst = {std::max(worst.iterations, info.iterations),
                 std::max(worst.relative_residual, info.relative_residual)};
      }
    });
    fmt::print(stderr,
               "plumbline: warning: conjugate gradients give no error bound: the error may be the relative residual, "
               "{:.2g}, times the condition\n",
               worst.relative_residual);
    return fmt::format("route: conjugate gradients\niterations: {}\nrelative residual: {}\n", worst.iterations,
                       worst.relative_residual);
  }

  std::string solve_full() {
    require_finite(a_);
    require_finite(b_);
    require_no_empty_line(a_);
    if (is_tridiagonal()) return "route: tridiagonal\n" + accuracy(by_band());
    if (fits_band()) {
      return fmt::format("route: band\nbandwidths: {} below, {} above\n{}", band_.lower, band_.upper,
                         accuracy(by_band()));
    }
    const bool may_be_definite = may_be_positive_definite(a_);
    if (!fits_dense()) return may_be_definite ? by_iteration() : refuse_size();
    try {
      if (may_be_definite) return "route: positive definite\n" + accuracy(by_dense(true));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::not_positive_definite) throw;
    }
    return "route: general\n" + accuracy(by_dense(false));
  }

  [[noreturn]] std::string refuse_size() const {
    throw io::FileError(fmt::format(
        "{}: this sparse matrix is too large to expand: its order is {}, and the limit is {}. Its band is too wide ({} "
        "diagonals below, {} above), and conjugate gradients need symmetry and a positive diagonal. Pass --dense-limit "
        "{} to expand it to {:.3g} GB, or use a sparse direct solver",
        a_.name, a_.rows, settings_.dense_limit, band_.lower, band_.upper, a_.rows,
        std::pow(static_cast<double>(a_.rows), 2) * a_.parts() * sizeof(double) / 1e9));
  }

  [[nodiscard]] bool is_upper() const {
    if (settings_.triangle != "auto") return settings_.triangle == "upper";
    if (band_.lower == 0 || band_.upper == 0) return band_.upper > 0;
    const auto below = find_entry(a_, [](const io::Entry& e) { return e.row > e.column && e.value != 0.0; });
    const auto above = find_entry(a_, [](const io::Entry& e) { return e.row < e.column && e.value != 0.0; });
    throw io::FileError(
        fmt::format("{}: --unit-diagonal is for a triangle, but the matrix has non-zeros below the diagonal ({}) and "
                    "above it ({}). Leave it out, or pass --triangle lower|upper to ignore one side",
                    a_.name, position_of(below.value_or(io::Entry{})), position_of(above.value_or(io::Entry{}))));
  }

  /// A triangle with a full diagonal always has a solution: where none comes with a bound, substitution gives it.
  std::string solve_triangle() {
    const bool upper = is_upper();
    keep_triangle(a_, upper, settings_.unit_diagonal);
    require_pivots(a_);
    band_ = bandwidths_of(a_);
    const std::string route = fmt::format("route: triangular\ntriangle: {}\n", upper ? "upper" : "lower");
    try {
      if (fits_band()) return route + accuracy(by_band());
      if (a_.rows <= settings_.dense_limit) return route + accuracy(by_dense(false));
    } catch (const Error& error) {
      constexpr std::array passed_over{ErrorCode::singular, ErrorCode::non_finite, ErrorCode::out_of_memory};
      if (std::ranges::count(passed_over, error.code()) == 0) throw;
    }
    fill_x([&]<class T>(T, const auto& b, const auto& x) {
      plumbline::solve(TriangularView<T>{on_device<T>(device_, a_), upper ? Triangle::upper : Triangle::lower}, b, x);
    });
    warn_of_few_digits(HUGE_VAL);
    return route + "error bound: inf\n";
  }

  Device device_;
  io::MatrixFile& a_;
  io::MatrixFile& b_;
  const SolveSettings& settings_;
  Bandwidths band_;
  io::MatrixFile x_;
};

Outcome solve_files(Device device, io::MatrixFile& a, io::MatrixFile& b, const SolveSettings& settings) {
  if (settings.dense_limit < 0) {
    throw std::invalid_argument(fmt::format("--dense-limit is {}, but must be at least 0", settings.dense_limit));
  }
  if (a.rows != a.columns) {
    throw io::FileError(fmt::format("{}: a solve needs a square matrix, but this one is {} x {}; see 'plumbline lstsq'",
                                    a.place(), a.rows, a.columns));
  }
  require_same_rows(b, a);
  return System(device, a, b, settings).solve();
}

}  // namespace

Command solve_command() {
  const auto settings = std::make_shared<SolveSettings>();
  return file_command(
      "solve", "Solve A X = B for a square A, with a bound on the error",
      {{"A", "The matrix, whose structure is found"}, {"B", "The right-hand sides, one in each column"}},
      {{"--triangle", &settings->triangle, "Read only this side; auto reads all", "", {"auto", "lower", "upper"}},
       {"--unit-diagonal", &settings->unit_diagonal, "Take the diagonal of a triangle as ones"},
       {"--dense-limit", &settings->dense_limit,
        fmt::format("The largest order at which a sparse matrix is expanded ({})", settings->dense_limit), "ORDER"},
       {"--tolerance", &settings->tolerance, "The relative residual at which conjugate gradients stop (1e-8)",
        "NUMBER"}},
      [settings](Device device, std::vector<io::MatrixFile> inputs) {
        return solve_files(device, inputs[0], inputs[1], *settings);
      });
}

}  // namespace plumbline::cli
