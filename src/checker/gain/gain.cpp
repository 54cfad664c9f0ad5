// The constants are fitted to sweeps of both sides on an H100 and an H200. They decide speed only, never a result.
#include "checker/gain/gain.hpp"

#include <array>
#include <cmath>

namespace plumbline::gain {
namespace {

using contracts::Arguments;
using model::Element;

/// Microseconds for the smallest call. Ours include reading the call and checking its pointers.
constexpr Times least{5, 10};
/// What a kernel that streams through memory gets, between the two GPUs' bandwidths.
constexpr double bytes_per_microsecond = 3.5e6;

double size(const Arguments& arguments, std::string_view name) {
  return static_cast<double>(std::max<model::Index>(arguments.value(name), 0));
}

double element_bytes(const Arguments& arguments, std::string_view name) {
  return static_cast<double>(model::size_of(arguments.find(name)->element));
}

/// cuBLAS walks along the whole of x for each wave of rows that the GPU holds at once.
Times band_product(const Arguments& a) {
  constexpr double rows_in_wave = 8000;
  constexpr double walk_per_column = 1.2e-3;
  constexpr double per_diagonal = 0.04;  // Each thread goes along its row, one load after another.
  constexpr double vectors = 2;          // x and y add to the traffic as two more diagonals would.
  const bool transposed = a.value("trans") != 0;
  const double rows = size(a, transposed ? "n" : "m");
  const double columns = size(a, transposed ? "m" : "n");
  const double band = std::min(size(a, "kl") + size(a, "ku") + 1, columns);
  const double per_element = element_bytes(a, "A") / bytes_per_microsecond;
  const double walk = walk_per_column * columns * std::max(1.0, rows / rows_in_wave);
  return {least.vendor + walk + per_diagonal * band + std::min(rows, columns) * band * per_element,
          least.ours + rows * (band + vectors) * per_element};
}

/// cuBLAS pays for whole tiles, however little of them a skinny matrix fills.
Times add(const Arguments& a) {
  // The tiles of a matrix with one row or one column, for each element along it.
  constexpr double per_column = 1e-4;
  constexpr double per_row = 3e-5;
  constexpr double per_transposed_row = 7e-5;
  constexpr double passes = 2;  // One input and the result, as in a transpose.
  const double m = size(a, "m");
  const double n = size(a, "n");
  const bool transposes = a.value("transa") != 0 || a.value("transb") != 0;
  const double traffic = passes * m * n * element_bytes(a, "C") / bytes_per_microsecond;
  const double tiles = per_column * n + (transposes ? per_transposed_row : per_row) * m;
  return {least.vendor + std::hypot(traffic, tiles), least.ours + traffic};
}

/// Rows that both sides solve within the time of the smallest call: one warp's block.
constexpr double free_rows = 32;
/// With many right-hand sides our kernel works in panels, up to this order. Beyond it, gemm does the further work.
constexpr double panel_order = 512;
/// From this many right-hand sides on, the panels' chain is as slow as it gets.
constexpr double sides_of_full_panel = 256;
/// Up to this many right-hand sides each add a pass's arithmetic. More share their passes over the matrix.
constexpr double sides_in_pass = 16;

/// Microseconds for each unit of a solve's cost, with order n and k right-hand sides.
struct SolveRates {
  // For each row of the chain of dependences: with one right-hand side on the left, with more, and on the right.
  double vendor_chain[3];
  double vendor_triangle;  ///< A million n^2, if k > 1.
  double vendor_sides;     ///< A million n k.
  double vendor_work;      ///< A billion n^2 k.
  double our_chain;
  double our_panel_chain;  ///< Added for the rows of a panel, as k grows.
  double our_triangle;     ///< A million n^2, for each further right-hand side of a pass.
  double our_sides;
  double our_work;
};

constexpr std::array<std::pair<Element, SolveRates>, 4> solve_rates{{
    {Element::f32, {{0.063, 0.097, 0.24}, 14, 18, 32, 0.027, 0.066, 0.89, 4.8, 45}},
    {Element::f64, {{0.067, 0.22, 0.32}, 2.1, 27, 28, 0.037, 0.054, 0.65, 5.8, 22}},
    {Element::c32, {{0.067, 0.14, 0.33}, 19, 23, 85, 0.056, 0.2, 2.7, 7.1, 150}},
    {Element::c64, {{0.084, 0.3, 0.37}, 7.1, 46, 94, 0.092, 0.13, 1.2, 18, 110}},
}};

Times solve(const Arguments& a, bool is_vector) {
  const SolveRates& r = std::ranges::find(solve_rates, a.find("A")->element, [](auto& e) { return e.first; })->second;
  const bool on_right = a.value("side") == 1;
  const double n = size(a, is_vector || on_right ? "n" : "m");
  const double k = is_vector ? 1 : size(a, on_right ? "m" : "n");
  const double chain = std::max(0.0, n - free_rows);
  const double further = std::max(0.0, k - 1);
  const double triangle = n * n / 1e6;
  const double sides = n * k / 1e6;
  const double work = n * n * k / 1e9;
  const int form = on_right ? 2 : static_cast<int>(k > 1);
  return {
      least.vendor + r.vendor_chain[form] * chain + r.vendor_triangle * triangle * std::min(further, 1.0) +
          r.vendor_sides * sides + r.vendor_work * work,
      least.ours + r.our_chain * chain +
          r.our_panel_chain * std::min(chain, panel_order - free_rows) * std::min(further / sides_of_full_panel, 1.0) +
          r.our_triangle * triangle * std::min(further, sides_in_pass) + r.our_sides * sides + r.our_work * work};
}

/// Microseconds for each unit of a least-squares problem's cost.
struct FitRates {
  double start;  ///< Launches, and the wait for the answer.
  double column;
  double megabyte;           ///< Of A.
  double megabyte_and_side;  ///< The same, for each right-hand side.
  double product;            ///< One of the m n (n + nrhs) multiplications.
};

/// cuSOLVER factors column by column, in dozens of passes over A.
constexpr FitRates vendor_fit{.start = 200, .column = 4, .megabyte = 37, .megabyte_and_side = 1, .product = 1e-7};
/// The Gram matrix and its refinement take a few passes, and half the products of a QR factorisation.
constexpr FitRates our_fit{.start = 70, .column = 1.5, .megabyte = 0.7, .megabyte_and_side = 0.3, .product = 5e-8};

Times least_squares(const Arguments& a) {
  // cuSOLVER's reduction over a column takes longer with its height, until it fills the GPU.
  constexpr double per_tall_column = 45;
  constexpr double tall_rows = 65536;
  constexpr double per_side = 20;  // It launches kernels for each.
  // Fifty steps of refinement: their launches, and their passes over A.
  constexpr double refinement_start = 6000;
  constexpr double refinement_per_megabyte = 400;
  const double m = size(a, "m");
  const double n = size(a, "n");
  const double sides = size(a, "nrhs");
  const double megabytes = m * n * element_bytes(a, "dA") / 1e6;
  const auto time = [&](const FitRates& r, double sides_paid) {
    return r.start + r.column * n + megabytes * (r.megabyte + r.megabyte_and_side * sides_paid) +
           r.product * m * n * (n + sides);
  };
  return {.vendor = time(vendor_fit, sides) + per_tall_column * n * std::min(1.0, m / tall_rows) + per_side * sides,
          .ours = time(our_fit, std::min(sides, sides_in_pass)),
          .vendor_refinement = refinement_start + refinement_per_megabyte * megabytes};
}

}  // namespace

std::optional<Times> expected_times(const Arguments& arguments) {
  using contracts::Replaceable;
  switch (arguments.routine->replaceable) {
    case Replaceable::band_product:
      return band_product(arguments);
    case Replaceable::add:
      return add(arguments);
    case Replaceable::vector_solve:
      return solve(arguments, true);
    case Replaceable::matrix_solve:
      return solve(arguments, false);
    case Replaceable::least_squares:
      return least_squares(arguments);
    case Replaceable::sparse_product:
    case Replaceable::no:
      break;
  }
  return std::nullopt;
}

}  // namespace plumbline::gain
