// slow-call: a sound call that `plumbline run` would make at least ten times faster.
#include "checker/gain/gain.hpp"
#include "checker/rules/check.hpp"

namespace plumbline::rules {
namespace {

using contracts::Replaceable;

/// Well beyond the error of the estimate, and worth a reader's attention.
constexpr double least_gain = 10;
/// cuSOLVER's default for the steps of refinement.
constexpr int iteration_limit = 50;

std::string_view cause_in(Replaceable operation) {
  switch (operation) {
    case Replaceable::band_product:
      return "cuBLAS's time for gbmv grows with m times n, however narrow the band is. Calls on pieces of a "
             "few thousand rows avoid most of that.";
    case Replaceable::least_squares:
      return "cuSOLVER factors A column by column and then refines, where two passes over A usually suffice.";
    case Replaceable::add:
    case Replaceable::vector_solve:
    case Replaceable::matrix_solve:
      return "cuBLAS leaves most of the GPU idle on this shape.";
    case Replaceable::sparse_product:
    case Replaceable::no:
      break;
  }
  return "";
}

/// To two digits, which is as much as an estimate has.
std::string rounded(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return fmt::format("{:.9g}", std::round(value / unit) * unit);
}

std::string duration(double microseconds) {
  return microseconds < 1000 ? rounded(microseconds) + " us" : rounded(microseconds / 1000) + " ms";
}

/// The forms that `plumbline run` leaves to the vendor whatever their size.
bool stays_with_vendor(const Call& call, Replaceable operation) {
  if (operation == Replaceable::add && call.arguments.device_scalars) return true;
  return call.arguments.find("params") != nullptr || (call.find("alpha") && call.scalar("alpha") == Number{0});
}

}  // namespace

void check_speed(Inspection& inspection) {
  const Call& call = inspection.call;
  if (inspection.refused || inspection.faulty || inspection.status != 0) return;
  const Replaceable operation = call.routine().replaceable;
  const auto expected = gain::expected_times(call.arguments);
  if (!expected) return;
  gain::Times times = *expected;
  const Operand* iterations = call.find(Role::iterations);
  if (iterations != nullptr && *reinterpret_cast<const int*>(iterations->pointer) <= -iteration_limit)
    times.vendor += times.vendor_refinement;
  if (times.gain() < least_gain || stays_with_vendor(call, operation)) return;
  inspection.report(Rule::slow_call, [&](Diagnosis& d) {
    d.headline = fmt::format("would be about {} times faster on Plumbline's kernels", rounded(times.gain()));
    d.say("{}", cause_in(operation));
    d.say("Estimated from its sizes, for an H100: {} against {}.", duration(times.vendor), duration(times.ours));
    d.fix = "start the program with 'plumbline run', which needs no change to it, or call Plumbline's library";
  });
}

}  // namespace plumbline::rules
