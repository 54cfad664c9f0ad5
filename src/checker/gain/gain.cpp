// The constants are fitted to sweeps of both sides on an H100 and an H200. They decide speed only, never a result.
#include "checker/gain/gain.hpp"

#include <array>
#include <cmath>

namespace plumbline::redirect {
namespace {

using contracts::Arguments;
using model::Element;

/// Microseconds for the smallest call. Ours include reading the call and checking its pointers.
constexpr Times least{5, 10};
constexpr double bytes_per_microsecond = 3.5e6;

double size(const Arguments& arguments, std::string_view name) {
  return static_cast<double>(std::max<model::Index>(arguments.value(name), 0));
}

double element_bytes(const Arguments& arguments, std::string_view name) {
  return static_cast<double>(model::size_of(arguments.find(name)->element));
}

/// cuBLAS walks along the whole of x for each wave of 8000 rows.
Times band_product(const Arguments& a) {
  const bool transposed = a.value("trans") != 0;
  const double rows = size(a, transposed ? "n" : "m");
  const double columns = size(a, transposed ? "m" : "n");
  const double band = std::min(size(a, "kl") + size(a, "ku") + 1, columns);
  const double per_element = element_bytes(a, "A") / bytes_per_microsecond;
  const double walk = 1.2e-3 * columns * std::max(1.0, rows / 8000);
  return {least.vendor + walk + 0.04 * band + std::min(rows, columns) * band * per_element,
          least.ours + rows * (band + 2) * per_element};
}

/// cuBLAS pays for whole tiles, however little of them a skinny matrix fills.
Times add(const Arguments& a) {
  const double m = size(a, "m");
  const double n = size(a, "n");
  const bool transposes = a.value("transa") != 0 || a.value("transb") != 0;
  const double traffic = 2 * m * n * element_bytes(a, "C") / bytes_per_microsecond;
  const double tiles = 1e-4 * n + (transposes ? 7e-5 : 3e-5) * m;
  return {least.vendor + std::hypot(traffic, tiles), least.ours + traffic};
}

/// Microseconds for each unit of a solve's cost, with order n and k right-hand sides.
struct SolveRates {
  // For each row of the chain of dependences: with one right-hand side on the left, with more, and on the right.
  double vendor_chain[3];
  double vendor_triangle;  ///< A million n^2, if k > 1.
  double vendor_sides;     ///< A million n k.
  double vendor_work;      ///< A billion n^2 k.
  double our_chain;
  double our_panel_chain;  ///< Added for the first 512 rows, as k grows to 256.
  double our_triangle;     ///< A million n^2, for each of up to 16 further right-hand sides.
  double our_sides;
  double our_work;
};

constexpr std::array<std::pair<Element, SolveRates>, 4> solve_rates{{
    {Element::f32, {{0.063, 0.097, 0.24}, 14, 18, 32, 0.027, 0.066, 0.89, 4.8, 45}},
    {Element::f64, {{0.067, 0.22, 0.32}, 2.1, 27, 28, 0.037, 0.054, 0.65, 5.8, 22}},
    {Element::c32, {{0.067, 0.14, 0.33}, 19, 23, 85, 0.056, 0.2, 2.7, 7.1, 150}},
    {Element::c64, {{0.084, 0.3, 0.37}, 7.1, 46, 94, 0.092, 0.13, 1.2, 18, 110}},
}};

Times solve(const Arguments& a) {
  const SolveRates& r = std::ranges::find(solve_rates, a.find("A")->element, [](auto& e) { return e.first; })->second;
  const bool is_vector = a.find("m") == nullptr;
  const bool on_right = a.value("side") == 1;
  const double n = size(a, is_vector || on_right ? "n" : "m");
  const double k = is_vector ? 1 : size(a, on_right ? "m" : "n");
  const double chain = std::max(0.0, n - 32);
  const double further = std::max(0.0, k - 1);
  const double triangle = n * n / 1e6;
  const double sides = n * k / 1e6;
  const double work = n * n * k / 1e9;
  const int form = on_right ? 2 : static_cast<int>(k > 1);
  return {least.vendor + r.vendor_chain[form] * chain + r.vendor_triangle * triangle * std::min(further, 1.0) +
              r.vendor_sides * sides + r.vendor_work * work,
          least.ours + r.our_chain * chain + r.our_panel_chain * std::min(chain, 480.0) * std::min(further / 256, 1.0) +
              r.our_triangle * triangle * std::min(further, 16.0) + r.our_sides * sides + r.our_work * work};
}

Times least_squares(const Arguments& a) {
  const double m = size(a, "m");
  const double n = size(a, "n");
  const double sides = size(a, "nrhs");
  const double megabytes = m * n * element_bytes(a, "dA") / 1e6;
  const double work = m * n * (n + sides) / 2e7;
  return {.vendor = 200 + n * (4 + 45 * std::min(1.0, m / 65536)) + 20 * sides + megabytes * (37 + sides) + 2 * work,
          .ours = 70 + 1.5 * n + megabytes * (0.7 + 0.3 * std::min(sides, 16.0)) + work,
          .vendor_refinement = 6000 + 400 * megabytes};
}

}  // namespace

Operation operation_of(const contracts::Routine& routine) {
  if (routine.step != contracts::Step::compute || routine.name.find("Batched") != std::string::npos)
    return Operation::none;
  if (routine.family == "gbmv") return Operation::band_product;
  if (routine.family == "geam") return Operation::add;
  if (routine.family == "trsm" || routine.family == "trsv") return Operation::solve;
  if (routine.family == "gels") return Operation::least_squares;
  return routine.family == "SpMV" ? Operation::sparse_product : Operation::none;
}

Times expected_times(Operation operation, const Arguments& arguments) {
  if (operation == Operation::band_product) return band_product(arguments);
  if (operation == Operation::add) return add(arguments);
  return operation == Operation::solve ? solve(arguments) : least_squares(arguments);
}

}  // namespace plumbline::redirect
