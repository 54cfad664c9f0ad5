// A thread takes whole members. It copies a chunk of a member's rows into columns of doubles, whose products run in
// lanes that the compiler turns into vectors.
#include "library/backend/batch_fit/careful.hpp"
#include "library/backend/batch_fit/member.hpp"
#include "library/cpu/arithmetic.hpp"
#include "library/cpu/parallel.hpp"

namespace plumbline::backend::cpu {
namespace {

using batch::Pair;

/// Two vector registers, to hide the latency of a sum.
constexpr int lanes = 8;
constexpr int most_steps = 32;
constexpr int chunk_rows = lanes * most_steps;
/// Its reaches follow a column's chunk, which also keeps neighbouring columns out of the same cache sets.
constexpr int column_pitch = chunk_rows + lanes;

struct Alone {
  static constexpr int lane = 0;
  static constexpr int lanes = 1;
  static void sync() {}
  template <class Value, class Join> static Value joined(Value value, const Join& /*join*/) { return value; }
};

/// `rows` is a multiple of the lanes.
Pair chunk_product(const double* left, const double* right, int rows) {
  double offsets[lanes];
  double high[lanes];
  double low[lanes] = {};
#pragma omp simd
  for (int lane = 0; lane < lanes; ++lane)
    high[lane] = offsets[lane] = fit::offset(left[chunk_rows + lane], right[chunk_rows + lane]);
  for (int top = 0; top < rows; top += lanes) {
#pragma omp simd
    for (int lane = 0; lane < lanes; ++lane)
      fit::add_above_offset(high[lane], low[lane], left[top + lane], right[top + lane]);
  }
  Pair total{};
  for (int lane = 0; lane < lanes; ++lane) total = batch::plus_pair(total, {high[lane] - offsets[lane], low[lane]});
  return total;
}

class Products {
 public:
  explicit Products(const FitBatch& batch)
      : batch_(batch), chunk_(Index{column_pitch} * batch.width()), sums_(batch.slots()) {}

  [[nodiscard]] double error() const {
    // The lanes are joined one by one, which costs as much as so many more steps.
    return fit::sum_error(std::min<Index>(divide_up(batch_.length, lanes), most_steps) + lanes,
                          4 * divide_up(batch_.length, chunk_rows));
  }

  const Pair* of(Index member) {
    std::ranges::fill(sums_, Pair{});
    for (Index top = 0; top < batch_.length; top += chunk_rows) {
      const int present = static_cast<int>(std::min<Index>(chunk_rows, batch_.length - top));
      const int rows = static_cast<int>(divide_up(present, lanes) * lanes);
      for (int j = 0; j < batch_.width(); ++j) {
        load(member, top, j, present, rows);
        const auto add = [&](int i) {
          Pair& sum = sums_[batch_.slot(i, j)];
          sum = batch::plus(sum, chunk_product(column(i), column(j), rows));
        };
        for (int i = 0; i <= std::min(j, batch_.order); ++i) add(i < batch_.order ? i : j);
      }
    }
    return sums_.data();
  }

 private:
  double* column(int j) { return &chunk_[Index{column_pitch} * j]; }

  void load(Index member, Index top, int j, int present, int rows) {
    const Planes<const void>& source = j < batch_.order ? batch_.tall : batch_.b;
    const int own = j < batch_.order ? j : j - batch_.order;
    const Index first = source.offset(member, top, own / batch_.parts) + own % batch_.parts;
    double* target = column(j);
    for (int i = 0; i < present; ++i) target[i] = batch_.read(source, first + i * source.row_stride);
    std::fill(target + present, target + rows, 0.0);
    double squares[lanes] = {};
    for (int i = 0; i < rows; i += lanes) {
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane)
        squares[lane] = std::fma(target[i + lane], target[i + lane], squares[lane]);
    }
    std::ranges::transform(squares, target + chunk_rows, fit::reach);
  }

  const FitBatch& batch_;
  std::vector<double> chunk_;
  std::vector<Pair> sums_;
};

}  // namespace

void fit_members(const FitBatch& batch, Verdicts verdicts) {
  parallel_ranges(batch.count, items_per_piece(batch.length * batch.width()), [&](Index first, Index last) {
    Products products(batch);
    std::vector<Pair> workspace(fit::workspace_size(batch.order, batch.sides));
    vectorized([&] {
      for (Index member = first; member < last; ++member) {
        fit::MemberFit(Alone{}, batch, member, {workspace.data(), 1})
            .run({products.of(member), 1}, products.error(), true, verdicts);
      }
    });
  });
}

double lone_fit_products(const FitBatch& batch, Pair* products) {
  Products lone(batch);
  std::copy_n(lone.of(0), batch.slots(), products);
  return lone.error();
}

double finish_lone_fit(const FitBatch& batch, const Pair* products, double error, Out<double> unit_r, double* sizes) {
  for (int j = 0; j < batch.width(); j += batch.parts) {
    const int last = j + batch.parts - 1;
    if (products[batch.slot(j, j)].high + products[batch.slot(last, last)].high == 0) return batch::infinity;
  }
  std::vector<Pair> workspace(fit::workspace_size(batch.order, batch.sides));
  double bound = batch::infinity;
  Index deferred = 0;
  VerdictSummary summary{};
  const fit::MemberFit member(Alone{}, batch, 0, {workspace.data(), 1});
  vectorized([&] { member.run({products, 1}, error, true, {&bound, nullptr, &deferred, &summary}); });
  for (int j = 0; j < batch.order; ++j)
    for (int i = 0; i < batch.order; ++i) unit_r(i, j) = i <= j ? member.unit_factor(j, i) : 0;
  for (int side = 0; side < batch.sides; ++side) sizes[side] = member.size(side);
  return bound;
}

void fit_carefully(const FitBatch& batch, const Index* list, Index count, Verdicts verdicts) {
  const Index pairs = fit::careful_workspace_size(batch);
  parallel_ranges(count, items_per_piece(pairs * batch.order), [&](Index first, Index last) {
    std::vector<Pair> workspace(pairs);
    vectorized([&] {
      for (Index k = first; k < last; ++k)
        fit::CarefulFit(Alone{}, batch, list[k], {workspace.data(), 1}).run(verdicts);
    });
  });
}

template <class T>
void move_members(Members<const T> from, const Index* from_list, Members<T> to, const Index* to_list, Index count) {
  for (Index k = 0; k < count; ++k) {
    const In<T> source = from[from_list != nullptr ? from_list[k] : k];
    const Out<T> target = to[to_list != nullptr ? to_list[k] : k];
    for (Index j = 0; j < source.columns; ++j)
      for (Index i = 0; i < source.rows; ++i) target(i, j) = source(i, j);
  }
}

PLUMBLINE_PROVIDE(cpu, move_members);

}  // namespace plumbline::backend::cpu
