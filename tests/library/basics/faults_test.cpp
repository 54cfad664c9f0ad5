// Overflow and zero pivots in a triangular solve, and who hears of them.
#include "library/support/placed.hpp"

#include <future>

namespace plumbline::test {
namespace {

using Values = std::vector<double>;

enum class Flaw { none, overflow, scaling, in_b, in_t, in_alpha, overflow_beside_nan };

/// The identity and right-hand sides of ones, with one flaw at a random place. The unread cells hold NaN.
template <class T> void try_flaw(Device device, Trial& trial, Index n, Index sides, Flaw flaw) {
  const bool lower = trial.one_in(2);
  const bool unit = trial.one_in(3);
  const bool in_place = trial.one_in(2);
  const auto at = [&](Index step) { return lower ? step : n - 1 - step; };
  const Index step = trial.one_in(3) ? n - 1 : trial.between(1, n - 1);
  const Index row = at(step);
  const Index earlier = at(trial.between(0, step - 1));
  const Index column = trial.between(0, sides - 1);
  trial.note("flaw {} in row {} from {}, column {}; n {}, {} sides, lower {}, unit {}, in place {}",
             static_cast<int>(flaw), row, earlier, column, n, sides, lower, unit, in_place);
  Table t(n, n, not_a_number);
  for (Index i = 0; i < n; ++i)
    for (Index j = 0; j < i + (unit ? 0 : 1); ++j) t(at(i), at(j)) = i == j ? 1 : 0;
  Table b(n, sides, 1);
  Value alpha = trial.among({1, -2});
  const double large = precision_of<T>.single ? 1e30 : 1e200;
  const auto bad = trial.among<Value>({not_a_number, std::numeric_limits<double>::infinity()});
  if (flaw == Flaw::overflow || flaw == Flaw::overflow_beside_nan) t(row, earlier) = b(earlier, column) = large;
  if (flaw == Flaw::overflow_beside_nan && sides > 1) b(at(0), (column + 1) % sides) = bad;
  if (flaw == Flaw::scaling) alpha = b(row, column) = large;
  if (flaw == Flaw::in_b) b(trial.among({row, earlier}), column) = bad;
  if (flaw == Flaw::in_t) t(row, earlier) = bad;
  if (flaw == Flaw::in_alpha) alpha = bad;

  const Placed<T> matrix(device, t, Placement::input(trial, "T"));
  const Placed<T> input(device, b, Placement::output(trial, "b"));
  const TriangularView<T> triangle{matrix.in(), lower ? Triangle::lower : Triangle::upper,
                                   unit ? Diagonal::unit : Diagonal::stored};
  T last{};
  const auto run = [&] {
    const SolveOptions<T> options{.alpha = narrow<T>(alpha)};
    if (in_place) solve(triangle, input.in(), input.out(), options);
    const MatrixView<T> x = in_place ? input.out() : solve(triangle, input.in(), options).view();
    last = x.column(column).segment(at(n - 1), 1).to_host()[0];
  };
  if (flaw == Flaw::overflow || flaw == Flaw::scaling || flaw == Flaw::overflow_beside_nan)
    return trial.expect(refuses(run, ErrorCode::non_finite, "x overflows"));
  run();
  trial.expect(testing::AssertionResult(std::isfinite(std::abs(last)) == (flaw == Flaw::none))
               << "the last unknown is " << last);
}

Flaw any_flaw(Trial& trial) {
  return static_cast<Flaw>(trial.between(0, static_cast<Index>(Flaw::overflow_beside_nan)));
}

SCALAR_TEST(Faults, OverflowIsRefusedAndBadInputPassesThrough) {
  sweep(150, [&](Trial& trial) {
    const Index n = 1 + trial.size(200);
    try_flaw<T>(device, trial, n, trial.one_in(4) ? 1 : trial.size(600), any_flaw(trial));
  });
}

SCALAR_TEST(Faults, TheSameInLargeSolves) {
  sweep(device.is_gpu() ? 12 : 3, [&](Trial& trial) {
    const Index n = trial.among({30, 200, 600, 600, 1100});
    try_flaw<T>(device, trial, n, (device.is_gpu() ? 3'200'000 : 100'000) / n, any_flaw(trial));
  });
}

struct Problems {
  explicit Problems(Device device)
      : singular(device, {{1, 0}, {1, 0}}),
        tiny(device, {{1e-200, 0}, {1, 1e-200}}),
        sound(device, {{1, 0}, {1, 1}}),
        b(device, {1, 3}),
        x(device, 2) {}

  Matrix<double> singular;
  Matrix<double> tiny;
  Matrix<double> sound;
  Vector<double> b;
  Vector<double> x;
};

void in_another_thread(const std::function<void()>& action) { std::async(std::launch::async, action).get(); }

DEVICE_TEST(Faults, TheFirstQueuedOneIsThrown) {
  Problems p(device);
  solve(lower(p.tiny), p.b, p.x);
  solve(lower(p.singular), p.b, p.x);
  EXPECT_REFUSAL(device.synchronize(), non_finite, "queued earlier");
  device.synchronize();
  solve(lower(p.singular), p.b, p.x);
  solve(upper(Matrix<double>(device, 2, 2)), p.b, p.x);
  solve(lower(p.tiny), p.b, p.x);
  EXPECT_REFUSAL(p.x.to_host(), singular, "T(1, 1)");
}

DEVICE_TEST(Faults, ASolveThatWaitsThrowsOnlyItsOwn) {
  Problems p(device);
  solve(lower(p.singular), p.b, p.x);
  EXPECT_NO_THROW((void)solve(lower(p.sound), p.b));
  EXPECT_REFUSAL(solve(lower(p.tiny), p.b), non_finite, "x overflows");
  EXPECT_REFUSAL(device.synchronize(), singular, "T(1, 1)");
}

DEVICE_TEST(Faults, StayWithTheirThread) {
  Problems p(device);
  const auto is_undisturbed = [&] {
    Vector<double> y(device, 2);
    solve(lower(p.sound), p.b, y);
    device.synchronize();
    EXPECT_EQ(y.to_host(), (Values{1, 2}));
    EXPECT_EQ(least_squares(p.sound, p.b).rank, 2);
  };
  solve(lower(p.singular), p.b, p.x);
  in_another_thread(is_undisturbed);
  EXPECT_REFUSAL(device.synchronize(), singular, "T(1, 1)");

  // Nor do they outlive it, for the next thread to find.
  for (int k = 0; k < 3; ++k) {
    in_another_thread([&] { solve(lower(p.tiny), p.b, Vector<double>(device, 2)); });
    is_undisturbed();
    in_another_thread(is_undisturbed);
  }
}

DEVICE_TEST(Faults, ReachAnotherThreadThatReadsTheResult) {
  Problems p(device);
  const auto spoil = [&] { solve(lower(p.singular), p.b, p.x); };
  in_another_thread(spoil);
  EXPECT_REFUSAL(p.x.to_host(), singular, "in another thread");
  in_another_thread(spoil);
  copy(p.b, p.x);
  EXPECT_EQ(p.x.to_host(), (Values{1, 3}));

  Matrix<double> shared(device, 2, 2);
  in_another_thread([&] { solve(lower(p.singular), p.b, shared.column(0)); });
  EXPECT_EQ(shared.column(1).to_host(), (Values{0, 0}));
}

DEVICE_TEST(Faults, LeastSquaresRaisesNoneOfItsOwnSolves) {
  const Problems p(device);
  EXPECT_EQ(least_squares(p.singular, p.b).rank, 1);
  EXPECT_NO_THROW(device.synchronize());
}

TEST(Faults, AreThrownAtOnceForTheCallersOwnMemoryOnTheCpu) {
  const Problems p(Device::cpu());
  Values own{1, 3};
  const auto x = view(Device::cpu(), own.data(), 2);
  EXPECT_REFUSAL(solve(lower(p.singular), x, x), singular, "T(1, 1)");
  EXPECT_EQ(own, (Values{1, 3}));
  EXPECT_REFUSAL(solve(lower(p.tiny), x, x), non_finite, "x overflows");
  EXPECT_NO_THROW(Device::cpu().synchronize());
}

}  // namespace
}  // namespace plumbline::test
