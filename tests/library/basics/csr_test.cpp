#include "library/support/product.hpp"

#include <cmath>

namespace plumbline::test {
namespace {

using Offsets = std::vector<std::int32_t>;
using Values = std::vector<double>;

/// Row by row, with columns in any order and sometimes repeated.
struct RandomSparse {
  RandomSparse(Trial& trial, Precision precision, Index most_entries)
      : typical_(trial.size(std::min<Index>(600, most_entries))),
        lengths_(trial.among({'=', '=', '~', '0', 'p', 'h'})),
        spread_(trial.among<Index>({0, 0, 100, 30'000, 70'000})) {
    const Index most_rows = most_entries / std::max<Index>(typical_, 3);
    rows = trial.one_in(2) ? trial.size(most_rows) : trial.between(1, most_rows);
    columns = trial.one_in(2) ? rows : trial.size(most_entries / 2);
    const bool stencil = lengths_ == '=' && trial.one_in(2);
    const Index huge_row = lengths_ == 'h' ? trial.between(0, rows - 1) : -1;
    for (Index i = 0; i < rows; ++i) {
      const Index length = i == huge_row ? most_entries / 2 : std::min(row_length(trial, i), most_entries / 4);
      for (Index k = 0; k < length; ++k) {
        const Index j = stencil ? i + (k - length / 2) * (1 + spread_ / 1000) : any_column(trial, i);
        if (j >= 0 && j < columns) entries.push_back({i, j, precision.random(trial)});
      }
    }
    trial.note("{} x {}, {} entries, row lengths '{}' about {}, {} with spread {}", rows, columns, entries.size(),
               lengths_, typical_, stencil ? "stencil" : "random", spread_);
  }

  template <class I> [[nodiscard]] std::vector<I> offsets(Index base) const {
    std::vector<I> result(rows + 1);
    result[0] = base;
    for (const auto& entry : entries) ++result[entry.row + 1];
    for (Index i = 0; i < rows; ++i) result[i + 1] += result[i];
    return result;
  }

  template <class I> [[nodiscard]] std::vector<I> indices(Index base) const {
    std::vector<I> result;
    result.reserve(entries.size());
    for (const auto& entry : entries) result.push_back(entry.column + base);
    return result;
  }

  [[nodiscard]] Table values() const {
    Table table(std::ssize(entries), 1);
    std::ranges::transform(entries, table.cells.begin(), &Triplet<Value>::value);
    return table;
  }

  Index rows;
  Index columns;
  Entries entries;

 private:
  /// '=' equal; '0' long runs of empty rows; 'p' a power law; otherwise uneven ('h' with one huge row).
  Index row_length(Trial& trial, Index row) const {
    if (lengths_ == '=') return typical_;
    if (lengths_ == '0') return row % 5000 > 100 || trial.one_in(2) ? 0 : typical_;
    if (lengths_ == 'p') return static_cast<Index>(typical_ * std::pow(std::abs(trial.real()) + 1e-9, -0.75) / 4);
    return trial.between(0, 2 * typical_);
  }

  Index any_column(Trial& trial, Index row) const {
    if (spread_ == 0) return trial.between(0, columns - 1);
    const Index centre = std::min(row, columns - 1);
    return trial.between(std::max<Index>(0, centre - spread_), std::min(columns - 1, centre + spread_));
  }

  Index typical_;
  char lengths_;
  Index spread_;
};

/// Integers in a device's memory, one cell past an aligned address. The library copies reals bit for bit.
template <class I> class DeviceIndices {
 public:
  DeviceIndices(Device device, const std::vector<I>& values) : memory_(device, std::ssize(values) + 1) {
    const Index count = std::ssize(values);
    const Vector<Carrier> host(Device::cpu(), std::span(reinterpret_cast<const Carrier*>(values.data()), count));
    copy(host, memory_.segment(1, count));
  }

  [[nodiscard]] const I* data() const { return reinterpret_cast<const I*>(memory_.data() + 1); }

 private:
  using Carrier = std::conditional_t<sizeof(I) == 4, float, double>;

  Vector<Carrier> memory_;
};

template <class T, class I> void try_arrays(Device device, Trial& trial, const RandomSparse& a) {
  const Index base = trial.between(0, 1);
  const auto offsets = a.offsets<I>(base);
  const auto indices = a.indices<I>(base);
  const bool viewed = trial.one_in(2);
  trial.note("{}-bit, base {}, {}", 8 * sizeof(I), base, viewed ? "misaligned view" : "new values on a copy");
  if (viewed) {
    const DeviceIndices<I> device_offsets(device, offsets);
    const DeviceIndices<I> device_indices(device, indices);
    const Placed<T> values(device, a.values(), {.misalignment = trial.between(0, 3)});
    const auto matrix = CsrMatrix<T>::view(device, a.rows, a.columns, std::ssize(indices), device_offsets.data(),
                                           device_indices.data(), values.in().data(), static_cast<IndexBase>(base));
    return try_product(trial, matrix, a.entries);
  }
  const auto pattern = CsrMatrix<T>::from_arrays(device, a.rows, a.columns, offsets, indices,
                                                 std::vector<T>(indices.size()), static_cast<IndexBase>(base));
  const Placed<T> values(device, a.values(), Placement::input(trial, "values"));
  try_product(trial, pattern.with_values(values.in().column(0)), a.entries);
}

template <class T> void try_sparse(Device device, Trial& trial, Index most_entries) {
  const RandomSparse a(trial, precision_of<T>, most_entries);
  (trial.one_in(3) ? try_arrays<T, std::int64_t> : try_arrays<T, std::int32_t>)(device, trial, a);
}

SCALAR_TEST(Csr, MultipliesAnyPattern) {
  sweep(150, [&](Trial& trial) { try_sparse<T>(device, trial, 8000); });
}

SCALAR_TEST(Csr, MultipliesLargePatterns) {
  sweep(20, [&](Trial& trial) { try_sparse<T>(device, trial, 400'000); });
}

DEVICE_TEST(Csr, MultipliesLongSortedRowsAmongScatteredOnes) {
  sweep(3, [&](Trial& trial) {
    const Index rows = trial.between(8000, 12'000);
    const Index columns = trial.between(1 << 20, 5 << 18);
    std::vector<Triplet<double>> triplets;
    Entries entries;
    for (Index i = 0; i < rows; ++i)
      for (Index left = i % 3000 == 7 ? trial.between(3000, 9000) : trial.between(0, 20); left > 0; --left) {
        triplets.push_back({i, trial.between(0, columns - 1), trial.real()});
        entries.push_back({i, triplets.back().column, triplets.back().value});
      }
    try_product(trial, CsrMatrix<double>::from_triplets(device, rows, columns, triplets), entries);
  });
}

SCALAR_TEST(Csr, TransposesIntoAMatrixOfItsOwn) {
  sweep(20, [&](Trial& trial) {
    const RandomSparse a(trial, precision_of<T>, 3000);
    const auto matrix =
        CsrMatrix<T>::from_arrays(device, a.rows, a.columns, a.offsets<std::int32_t>(0), a.indices<std::int32_t>(0),
                                  Placed<T>(device, a.values()).in().column(0).to_host());
    Entries want;
    for (const auto& [i, j, value] : a.entries) want.push_back({j, i, value});
    std::ranges::stable_sort(want, {}, &Triplet<Value>::row);
    Entries got;
    for (const auto& [i, j, value] : transpose(matrix).to_triplets()) got.push_back({i, j, value});
    trial.expect(testing::AssertionResult(got == want) << "wrong entries");
    try_product(trial, transpose(matrix), want);
  });
}

DEVICE_TEST(Csr, SortsAndSumsTriplets) {
  const auto a =
      CsrMatrix<double>::from_triplets(device, 4, 3, {{2, 2, 1}, {0, 2, 2}, {2, 0, 3}, {2, 2, 4}, {1, 2, 6}});
  EXPECT_EQ(a.to_triplets(), (std::vector<Triplet<double>>{{0, 2, 2}, {1, 2, 6}, {2, 0, 3}, {2, 2, 5}}));
}

DEVICE_TEST(Csr, SeesLaterChangesToItsValues) {
  Vector<double> values(device, {1, 2});
  const auto a = CsrMatrix<double>::from_triplets(device, 2, 2, {{0, 1, 0}, {1, 0, 0}}).with_values(values);
  const auto flipped = transposed(a);
  const Vector<double> x(device, {1, 10});
  EXPECT_EQ(multiply(flipped, x).to_host(), (Values{20, 1}));
  copy(Vector<double>(device, {3, 4}), values);
  EXPECT_EQ(multiply(a, x).to_host(), (Values{30, 4}));
  EXPECT_EQ(multiply(flipped, x).to_host(), (Values{40, 3}));
}

DEVICE_TEST(Csr, MayBeEmpty) {
  const auto a = CsrMatrix<double>::from_triplets(device, 0, 2, {});
  EXPECT_EQ(multiply(a, Vector<double>(device, 2)).size(), 0);
  EXPECT_EQ(multiply(transpose(a), Vector<double>(device, 0)).to_host(), (Values{0, 0}));
}

DEVICE_TEST(Csr, FindsOneFaultInALargeStructure) {
  sweep(40, [&](Trial& trial) {
    const RandomSparse a(trial, precision_of<double>, 50'000);
    Offsets offsets = a.offsets<std::int32_t>(1);
    Offsets indices = a.indices<std::int32_t>(1);
    const bool in_offsets = indices.empty() || trial.one_in(2);
    Offsets& array = in_offsets ? offsets : indices;
    const auto position = trial.among<Index>({0, std::ssize(array) - 1, trial.between(0, std::ssize(array) - 1)});
    const Index past_the_end = in_offsets ? std::ssize(indices) + 2 : a.columns + 1;
    array[position] = trial.among<Index>({0, -5, past_the_end, 2'000'000'000, -2'000'000'000});
    trial.note("{}[{}] = {}", in_offsets ? "offsets" : "indices", position, array[position]);
    const auto construct = [&] {
      CsrMatrix<double>::from_arrays(device, a.rows, a.columns, offsets, indices, Values(indices.size()),
                                     IndexBase::one);
    };
    trial.expect(refuses(construct, ErrorCode::invalid_structure, in_offsets ? "row offset" : "column index"));
  });
}

DEVICE_TEST(Csr, RefusesMistakes) {
  using Csr = CsrMatrix<double>;
  EXPECT_REFUSAL(Csr::from_arrays(device, 2, 2, Offsets{1, 2, 3}, Offsets{1, 2}, Values{1, 1}), invalid_structure,
                 "must equal the index base");
  EXPECT_REFUSAL(Csr::from_arrays(device, 2, 2, Offsets{0, 1}, Offsets{0}, Values{1}), shape_mismatch, "row_offsets");
  EXPECT_REFUSAL(Csr::from_arrays(device, 1, 2, Offsets{0, 1}, Offsets{0}, Values{1, 2}), shape_mismatch, "values 2");
  EXPECT_REFUSAL(Csr::from_arrays(device, 1, Index{1} << 31, Offsets{0, 0}, Offsets{}, Values{}), invalid_argument,
                 "use 64-bit indices");
  EXPECT_REFUSAL(Csr::from_triplets(device, 2, 2, {{0, 0, 1}, {2, 1, 1}}), invalid_structure,
                 "triplet [1] is at (2, 1)");
  EXPECT_REFUSAL(Csr::from_triplets(device, -1, 2, {}), invalid_argument, "rows is -1");
  const std::int32_t* nothing = nullptr;
  EXPECT_REFUSAL(Csr::view(device, 1, 1, 0, nothing, nothing, nullptr), invalid_argument, "row_offsets is null");

  Vector<double> values(device, {1, 2});
  Vector<double> x(device, {3, 4});
  const auto a = Csr::from_triplets(device, 2, 2, {{0, 1, 0}, {1, 0, 0}}).with_values(values);
  EXPECT_REFUSAL(a.with_values(Vector<double>(device, 3)), shape_mismatch, "a value for each entry");
  EXPECT_REFUSAL(multiply(a.with_values(Vector<double>::uninitialized(device, 2)), x), never_written, "A was never");
  EXPECT_REFUSAL(multiply(a, x, x), overlap, "y[0] lies on x[0]");
  EXPECT_REFUSAL(multiply(a, x, values), overlap, "overlaps the input A");
  EXPECT_EQ(x.to_host(), (Values{3, 4}));
}

}  // namespace
}  // namespace plumbline::test
