// The five operations. Each makes its data on the device, runs both sides once to compare them, and then races them.
#include "measure.hpp"

#include "patterns.hpp"
#include "timing.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <optional>

namespace plumbline::bench {
namespace {

template <class A> A with_op(Op op, const A& a) {
  if (op == Op::none) return a;
  return op == Op::transpose ? transposed(a) : adjoint(a);
}

template <class T> class Bench {
  using View = MatrixView<T>;
  using Input = MatrixView<const T>;
  static constexpr bool single = std::is_same_v<Real<T>, float>;

 public:
  Bench(const Platform& platform, const Settings& settings, const Ceilings& ceilings, Index padding)
      : platform_(platform), settings_(settings), ceilings_(ceilings), padding_(padding) {}

  Measurement operator()(const LeastSquares& p) {
    const bool hard = p.condition > 0;
    View a = p.order == Order::row_major ? transposed(random(p.columns, p.rows)) : random(p.rows, p.columns);
    if (hard) a = ill_conditioned(a, p.condition);
    const View b = random(p.rows, p.sides);
    const View x = blank(p.columns, p.sides);
    // In single precision the default can cut the rank of a random square, which the vendor never does.
    LeastSquaresOptions options;
    if (single) options.rank_tolerance = 1e-7;
    const Contender ours{[&] { least_squares(a, b, x, options); }};
    // The vendor overwrites its inputs, and gets fresh column-major ones for free.
    const View a_copy = blank(p.rows, p.columns);
    const View b_copy = blank(p.rows, p.sides);
    const Run restore = [&] {
      copy(a, a_copy);
      copy(b, b_copy);
    };
    const Contender theirs{vendor_.least_squares(a_copy, b_copy), restore};
    result_.route = to_string(least_squares(a, b, x, options).route);
    theirs.once();
    const View their_x = b_copy.block(0, 0, p.columns, p.sides);
    result_.error = hard ? std::abs(residual(a, b, x) / residual(a, b, their_x) - 1) : difference(x, their_x);
    if (hard) result_.error_limit = 1e-6;

    const auto m = static_cast<double>(p.rows);
    const auto n = static_cast<double>(p.columns);
    finish(ours, {theirs}, m * (n + p.sides) * sizeof(T), 2 * n * n * (m - n / 3));
    if (settings_.extras && settings_.time_vendor)
      for (const auto& [name, run] : vendor_.other_least_squares(a_copy, b_copy))
        time_extra(name, {run, restore}, /*warm_up=*/m * n < 1e6);
    return result_;
  }

  Measurement operator()(const Streaming& p) {
    const View a =
        p.condition > 0 ? ill_conditioned(random(p.rows, p.columns), p.condition) : random(p.rows, p.columns);
    const View b = random(p.rows, 1);
    const std::size_t bytes = p.rows * (p.columns + 1) * sizeof(T);
    const std::shared_ptr<void> memory = platform_.pinned(bytes);
    const View host = view(Device::cpu(), static_cast<T*>(memory.get()), p.rows, p.columns + 1, Order::column_major);
    copy(a, host.block(0, 0, p.rows, p.columns));
    copy(b, host.block(0, p.columns, p.rows, 1));
    Matrix<T> x(device_, 0, 0);
    const Contender ours{[&] {
      StreamingLeastSquares<T> problem(device_, p.columns);
      for (Index first = 0; first < p.rows; first += p.block_rows)
        problem.add_rows(host.block(first, 0, p.block_rows, p.columns), host.block(first, p.columns, p.block_rows, 1));
      x = problem.solve().x;
    }};
    ours.once();
    // Against the solver for data in memory, which the rows above compare with the vendor.
    auto whole = least_squares(a, b);
    result_.error = p.condition > 0 ? std::abs(residual(a, b, x.view()) / whole.residual_norm - 1)
                                    : difference(x.view(), whole.x.view());
    const View target = blank(p.rows, p.columns + 1);
    const Contender upload{[&] { platform_.copy(target.data(), memory.get(), bytes); }};
    const std::vector<double> times = race(platform_, settings_, {ours, upload});
    result_.ours = times[0];
    result_.floor = times[1];
    return result_;
  }

  Measurement operator()(const Solve& p) {
    const Index n = p.order;
    const View t = random(n, n, 0.5 / static_cast<double>(n));
    const auto diagonal = view(device_, t.data(), n, t.column_stride() + 1);
    add(1, diagonal, 2, Vector<T>(device_, std::vector<T>(n, 1)), diagonal);
    const TriangularView<T> triangle = with_op(p.op, TriangularView<T>{t, p.triangle, p.diagonal});
    const View b = p.side == Side::left ? random(n, p.sides) : random(p.sides, n);
    const View x = blank(b.rows(), b.columns());
    const Run restore = [&] { copy(b, x); };
    const Contender ours{[&] { solve(triangle, x, x, {.side = p.side}); }, restore};
    const Contender theirs{[&] { vendor_.solve(p, t, x); }, restore};
    compare(ours, theirs, x);
    const auto order = static_cast<double>(n);
    return finish(ours, {theirs}, order * (order / 2 + 2 * p.sides) * sizeof(T), order * order * p.sides);
  }

  Measurement operator()(const BandProduct& p) {
    const Index n = p.order;
    const View array = random(p.band.lower + p.band.upper + 1, n);
    const auto a = with_op(
        p.op, BandMatrix<T>::view(device_, array.data(), n, n, p.band, Order::column_major, array.column_stride()));
    const View x = random(n, 1);
    const View y = blank(n, 1);
    const T beta = p.accumulates ? 1 : 0;
    const Run restore = [&] {
      if (p.accumulates) copy(x, y);
    };
    const Contender ours{[&] { multiply(a, x, y, {.beta = beta}); }, restore};
    const auto in_pieces = [&](Index piece) {
      return Contender{[&, piece] { band_product_in_pieces(p, piece, array, x.data(), beta, y.data()); }, restore};
    };
    const std::vector<Index> pieces = piece_sizes(n);
    std::vector<Contender> theirs;
    std::ranges::transform(pieces, std::back_inserter(theirs), in_pieces);
    for (const Contender& way : theirs) compare(ours, way, y);
    const auto entries = static_cast<double>(array.size());
    finish(ours, theirs, (entries + (p.accumulates ? 3 : 2) * n) * sizeof(T), 2 * entries);
    if (settings_.time_vendor && pieces[fastest_] < n) {
      result_.vendor_way = fmt::format("gbmv in pieces of {}", pieces[fastest_]);
      time_extra("one_gbmv", in_pieces(n), false);
    }
    return result_;
  }

  Measurement operator()(const Transpose& p) {
    const View a = p.op == Op::none ? random(p.rows, p.columns) : random(p.columns, p.rows);
    const View c = blank(p.rows, p.columns);
    const bool sum = p.form == Transpose::Form::sum;
    const View b = sum ? random(p.rows, p.columns) : c;
    const double bytes = (sum ? 3.0 : 2.0) * c.size() * sizeof(T);
    const Contender theirs{[&] { vendor_.add(p.op, a, sum ? 2 : 0, b, c); }};
    if (p.form == Transpose::Form::in_place) {
      theirs.once();
      result_.error = difference(transpose_in_place(a), c);
      const Run rival = vendor_.transpose_in_place(a);
      return finish({[&] { transpose_in_place(a); }}, std::vector<Contender>(rival ? 1 : 0, {rival}), bytes, 0);
    }
    const auto source = with_op<Input>(p.op, a);
    const Contender ours{[&] {
      if (sum) return add(1, source, 2, b, c);
      p.op == Op::transpose ? transpose(a, c) : copy(source, c);
    }};
    compare(ours, theirs, c);
    return finish(ours, {theirs}, bytes, 0);
  }

  Measurement operator()(const SparseProduct& p) {
    const Structure structure = make_structure(p);
    if (!p.wide) return sparse_product(p.op, structure.offsets, structure.columns);
    return sparse_product<std::int64_t>(p.op, {structure.offsets.begin(), structure.offsets.end()},
                                        {structure.columns.begin(), structure.columns.end()});
  }

 private:
  template <class I> Measurement sparse_product(Op op, const std::vector<I>& offsets, const std::vector<I>& columns) {
    // A Vector's bytes are copied as they are, so one of reals can carry indices.
    using Carrier = std::conditional_t<sizeof(I) == 4, float, double>;
    const auto upload = [&](const std::vector<I>& indices) {
      return Vector<Carrier>(device_, std::span(reinterpret_cast<const Carrier*>(indices.data()), indices.size()));
    };
    Vector<Carrier> device_offsets = upload(offsets);
    Vector<Carrier> device_columns = upload(columns);
    const Index n = std::ssize(offsets) - 1;
    const View values = random(std::ssize(columns), 1);
    const SparseArrays<T> arrays{
        n, values.rows(), sizeof(I) == 8, device_offsets.data(), device_columns.data(), values.data()};
    const auto set_up = [&] {
      return with_op(op, CsrMatrix<T>::view(device_, n, n, arrays.entries, static_cast<const I*>(arrays.offsets),
                                            static_cast<const I*>(arrays.columns), arrays.values));
    };
    const CsrMatrix<T> a = set_up();
    const View x = random(n, 1);
    const View y = blank(n, 1);
    const Contender ours{[&] { multiply(a, x, y); }};
    std::vector<Contender> theirs;
    for (const Run& run : vendor_.sparse_products(op, arrays, x.data(), y.data())) theirs.push_back({run});
    for (const Contender& way : theirs) compare(ours, way, y);
    std::optional<CsrMatrix<T>> fresh;
    time_extra("setup", {[&] { fresh = set_up(); }, [&] { fresh.reset(); }}, false);
    const auto entries = static_cast<double>(arrays.entries);
    return finish(ours, theirs, entries * (sizeof(T) + sizeof(I)) + n * (2 * sizeof(T) + sizeof(I)), 2 * entries);
  }

  /// One call of cuBLAS's gbmv takes time quadratic in the order, and calls on pieces of y do not. Outside these sizes
  /// either the launches or that square take over.
  [[nodiscard]] std::vector<Index> piece_sizes(Index order) const {
    constexpr Index least = 2048;
    constexpr Index most = 32768;
    if (!device_.is_gpu()) return {order};
    std::vector<Index> sizes;
    for (Index size = least; size <= most && size < order; size *= 2) sizes.push_back(size);
    if (order <= most) sizes.push_back(order);
    return sizes;
  }

  void band_product_in_pieces(const BandProduct& p, Index piece, const View& array, const T* x, T beta, T* y) {
    const bool plain = p.op == Op::none;
    for (Index first = 0; first < p.order; first += piece) {
      const Index end = std::min(first + piece, p.order);
      const Index x_first = std::max<Index>(0, first - (plain ? p.band.lower : p.band.upper));
      const Index x_count = std::min(p.order, end + (plain ? p.band.upper : p.band.lower)) - x_first;
      const Index shift = plain ? first - x_first : x_first - first;
      const View columns = array.block(0, plain ? x_first : first, array.rows(), plain ? x_count : end - first);
      vendor_.band_product(p.op, plain ? end - first : x_count, {p.band.lower - shift, p.band.upper + shift}, columns,
                           x + x_first, beta, y + first);
    }
  }

  /// a S H, where S is graded and H is the orthogonal Hartley matrix, which gives every column the same length.
  View ill_conditioned(const View& a, double condition) {
    const Index n = a.columns();
    std::vector<T> mixing(n * n);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) {
        const double angle = 2 * std::numbers::pi * static_cast<double>(i * j) / n;
        mixing[i + j * n] = std::pow(condition, -i / (n - 1.0)) * (std::cos(angle) + std::sin(angle));
      }
    }
    View product = blank(a.rows(), n);
    vendor_.multiply(1, a, Matrix<T>(device_, n, n, mixing, Order::column_major).view(), 0, product);
    return product;
  }

  /// With an even number of elements in memory.
  [[nodiscard]] Matrix<T> padded(Index rows, Index columns) const {
    const Index height = rows + padding_;
    const bool odd = height * columns % 2 == 1;
    return Matrix<T>::uninitialized(device_, height + (odd && columns == 1), columns + (odd && columns > 1));
  }

  [[nodiscard]] View blank(Index rows, Index columns) const {
    Matrix<T> memory = padded(rows, columns);
    std::ignore = memory.data();  // The vendor's writes count too.
    return memory.block(0, 0, rows, columns);
  }

  [[nodiscard]] View random(Index rows, Index columns, double deviation = 1) const {
    Matrix<T> memory = padded(rows, columns);
    vendor_.randomize(reinterpret_cast<Real<T>*>(memory.data()), memory.size() * (is_complex<T> ? 2 : 1), deviation);
    return memory.block(0, 0, rows, columns);
  }

  [[nodiscard]] double norm(const Matrix<T>& a) const { return vendor_.norm(a.data(), a.size()); }

  /// The vendor subtracts, so that a fault in our add() cannot hide one in our transpose().
  [[nodiscard]] double difference(const View& ours, const View& theirs) const {
    Matrix<T> work(device_, ours.rows(), ours.columns());
    vendor_.add(Op::none, theirs, 0, ours, work.view());
    const double size = norm(work);
    vendor_.add(Op::none, theirs, -1, ours, work.view());
    return norm(work) / size;
  }

  [[nodiscard]] double residual(const View& a, const View& b, const View& x) const {
    Matrix<T> r(device_, b);
    vendor_.multiply(-1, a, x, 1, r.view());
    return norm(r);
  }

  /// Both write `output`. The worst difference so far counts.
  void compare(const Contender& ours, const Contender& theirs, const View& output) {
    add(0, output, 0, output, output);
    ours.once();
    Matrix<T> our_output(device_, output.rows(), output.columns());
    vendor_.add(Op::none, output, 0, our_output.view(), our_output.view());
    theirs.once();
    const double error = difference(our_output.view(), output);
    if (std::isnan(error) || error > result_.error) result_.error = error;
  }

  void time_extra(const std::string& name, const Contender& contender, bool warm_up) {
    if (!settings_.extras) return;
    if (warm_up) contender.once();
    result_.other_times[name] = race(platform_, settings_, {contender}).front();
  }

  /// `flops` counts as for real numbers.
  Measurement finish(const Contender& ours, const std::vector<Contender>& theirs, double bytes, double flops) {
    std::vector<Contender> all{ours};
    if (settings_.time_vendor) all.insert(all.end(), theirs.begin(), theirs.end());
    const std::vector<double> times = race(platform_, settings_, all);
    device_.synchronize();
    result_.ours = times.front();
    fastest_ = std::min_element(times.begin() + 1, times.end()) - (times.begin() + 1);
    if (times.size() > 1) result_.vendor = times[1 + fastest_];
    result_.floor = std::max(bytes / ceilings_.bytes_per_second, flops * (is_complex<T> ? 4 : 1) / ceilings_.flops);
    return result_;
  }

  const Platform& platform_;
  const Settings& settings_;
  const Ceilings& ceilings_;
  Index padding_;
  Device device_ = platform_.device;
  Vendor<T>& vendor_ = platform_.vendor<T>();
  Index fastest_ = 0;  ///< Among the vendor's ways.
  Measurement result_{.error_limit = single ? 1e-3 : 1e-10};
};

}  // namespace

Measurement measure(const Platform& platform, const Settings& settings, const Ceilings& ceilings,
                    const Problem& problem) {
  const auto as = [&]<class T>(T) {
    return std::visit(Bench<T>(platform, settings, ceilings, problem.padding), problem.operation);
  };
  if (problem.type == Type::real32) return as(float{});
  if (problem.type == Type::real64) return as(double{});
  return problem.type == Type::complex32 ? as(std::complex<float>{}) : as(std::complex<double>{});
}

}  // namespace plumbline::bench
