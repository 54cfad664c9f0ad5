// The fit of one member that the normal equations cannot vouch for, on the host or on a GPU. All is in two doubles, and
// in the real form.
//
// With S for A with unit columns, Gram-Schmidt turns a tall [S b] into rows [T c] with the same solutions. If the rank
// is in doubt, Jacobi's rotations make the rows of T orthogonal, so their lengths are the singular values. The rows
// that count, in the units of x, are then made orthonormal, and x is their sum with the factors c.
#pragma once

#include "library/backend/batch_fit.hpp"
#include "library/backend/batch_fit/sums.hpp"

namespace plumbline::backend::fit {

/// In Pairs: [S b], [T c], and a note on each column of the first and each row of the second.
constexpr Index careful_workspace_size(const FitBatch& batch) {
  return (batch.rows() + batch.order + 1) * (batch.columns() + batch.sides) + batch.order;
}

/// A Team has a `lane` among its `lanes`, sync(), and joined(value, join), which gives all lanes the same bits.
template <class Team> class CarefulFit {
 public:
  PLUMBLINE_PORTABLE CarefulFit(Team team, const FitBatch& batch, Index member, Line workspace)
      : team_(team),
        batch_(batch),
        member_(member),
        m_(static_cast<int>(batch.rows())),
        n_(static_cast<int>(batch.columns())),
        width_(n_ + batch.sides),
        space_(workspace) {}

  PLUMBLINE_PORTABLE void run(const Verdicts& verdicts) const {
    if (!load(verdicts)) return;
    reduce();
    Spectrum spectrum = uncut();
    if (!spectrum.is_settled) spectrum = reveal_rank();
    const double bound = spectrum.is_settled ? solve(spectrum) : not_a_number;
    if (team_.lane != 0) return;
    if (bound >= 0) {
      batch_.vouch(verdicts, member_, spectrum.rank, bound);
    } else {
      verdicts.defer(member_);
    }
  }

 private:
  static constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
  /// A vector with a smaller squared length is below the rounding errors of a unit column.
  static constexpr double least_square = 0x1p-220;
  /// Rows with a smaller cosine are orthogonal as far as plain doubles can tell.
  static constexpr double least_cosine = 0x1p-48;
  static constexpr int most_sweeps = 30;

  struct Spectrum {
    bool is_settled;
    double noise;  // The norm of the change in S that stands for all rounding errors.
    int rank = 0;
    double largest = 0;
    double least = batch::infinity;  // Of those that count.
    double dropped = 0;              // The largest of the others.
  };

  [[nodiscard]] PLUMBLINE_PORTABLE Line column(int j) const { return space_.from(j * m_); }
  [[nodiscard]] PLUMBLINE_PORTABLE Line row(int i) const { return space_.from((m_ + i) * width_); }
  /// The column has been divided by 2^exponent. One of A is then 1 / weight long, or all zeros if its weight is 0.
  [[nodiscard]] PLUMBLINE_PORTABLE int exponent(int j) const { return static_cast<int>(row(batch_.order)[j].low); }
  [[nodiscard]] PLUMBLINE_PORTABLE double& weight(int j) const { return row(batch_.order)[j].high; }
  /// Of a row of T. It is negated if the row does not count.
  [[nodiscard]] PLUMBLINE_PORTABLE double& singular_value(int i) const { return row(batch_.order + 1)[i].high; }
  [[nodiscard]] PLUMBLINE_PORTABLE double& pivot_column(int i) const { return row(batch_.order + 1)[i].low; }

  /// Of [A b].
  [[nodiscard]] PLUMBLINE_PORTABLE double element(int i, int j) const {
    if (j >= n_) return batch_.real_form(batch_.b, member_, i, (j - n_) * batch_.parts);
    return batch_.real_form(batch_.tall, member_, batch_.wide ? j : i, batch_.wide ? i : j);
  }
  [[nodiscard]] PLUMBLINE_PORTABLE double scaled(int i, int j) const {
    return batch::shifted(element(i, j), -exponent(j));
  }

  template <class Body> PLUMBLINE_PORTABLE void each(int count, const Body& body) const {
    team_.sync();
    PLUMBLINE_GPU_UNROLL(1)
    for (int i = team_.lane; i < count; i += team_.lanes) body(i);
    team_.sync();
  }
  template <class Value, class Term, class Join>
  [[nodiscard]] PLUMBLINE_PORTABLE Value over(int count, const Term& term, const Join& join) const {
    Value total{};
    each(count, [&](int i) { total = join(total, term(i)); });
    return team_.joined(total, join);
  }
  template <class Term> [[nodiscard]] PLUMBLINE_PORTABLE auto sum(int count, const Term& term) const {
    return over<decltype(term(0))>(count, term, [](auto a, auto b) { return batch::plus(a, b); });
  }
  /// At least 0. A NaN is passed over.
  template <class Term> [[nodiscard]] PLUMBLINE_PORTABLE double largest(int count, const Term& term) const {
    return over<double>(count, term, [](double a, double b) { return std::fmax(a, b); });
  }
  /// The first index that passes the test, or `count`.
  template <class Test> [[nodiscard]] PLUMBLINE_PORTABLE int first(int count, const Test& test) const {
    return count - static_cast<int>(largest(count, [&](int i) { return test(i) ? count - i : 0; }));
  }
  template <class Value> PLUMBLINE_PORTABLE void set(Value& place, Value value) const {
    each(1, [&](int) { place = value; });
  }

  [[nodiscard]] PLUMBLINE_PORTABLE Pair dot(Line u, Line v, int count) const {
    return sum(count, [&](int i) { return times(u[i], v[i]); });
  }
  /// Makes the first `count` elements of u a unit vector, and those of v orthogonal to it if it is another. `carried`
  /// more elements take part. Returns the component of v along u.
  // NOLINTNEXTLINE(modernize-use-nodiscard): only a factor needs it.
  PLUMBLINE_PORTABLE Pair project(Line u, Line v, int count, int carried) const {
    const Pair product = dot(u, v, count);
    if (u.first != v.first) {
      each(count + carried, [&](int i) { v[i] = batch::normalised(minus_product(v[i], product, u[i])); });
      return product;
    }
    const Pair factor = product.high > least_square ? inverse_root(product) : Pair{};
    each(count + carried, [&](int i) { u[i] = times(u[i], factor); });
    return times(product, factor);
  }

  /// False if it has refused the member for a NaN or Inf.
  [[nodiscard]] PLUMBLINE_PORTABLE bool load(const Verdicts& verdicts) const {
    for (int j = 0; j < width_; ++j) {
      const Line own = column(j);
      const double most = largest(m_, [&](int i) {
        own[i] = {element(i, j), 0};
        return std::isnan(own[i].high) ? batch::infinity : std::fabs(own[i].high);
      });
      if (most == batch::infinity) {
        const int i = first(m_, [&](int k) { return !std::isfinite(own[k].high); }) / batch_.parts;
        refuse(j < n_ ? MemberFailure{member_, Cause::non_finite_a, i, j / batch_.parts}
                      : MemberFailure{member_, Cause::non_finite_b, i, j - n_},
               verdicts);
        return false;
      }
      const int shift = most > 0 ? batch::exponent_of(batch::size_bits(most)) : 0;
      const double square = sum(m_, [&](int i) {
        own[i].high = batch::shifted(own[i].high, -shift);
        return own[i].high * own[i].high;
      });
      set(row(batch_.order)[j], {most > 0 ? 1 / std::sqrt(square) : 0, static_cast<double>(shift)});
    }
    return true;
  }

  PLUMBLINE_PORTABLE void refuse(const MemberFailure& failure, const Verdicts& verdicts) const {
    for (int side = 0; side < batch_.sides; ++side) {
      each(n_, [&](int j) { batch_.set_x(member_, j, side, not_a_number); });
      set(batch_.residual_norms(side, member_), not_a_number);
    }
    if (team_.lane != 0) return;
    batch_.set_rank(verdicts, member_, 0);
    verdicts.refuse(failure);
  }

  /// Fills [T c]. For now, the residual norms are the squares of what is left of the scaled b.
  PLUMBLINE_PORTABLE void reduce() const {
    for (int i = 0; i < batch_.order; ++i) {
      each(width_, [&](int j) { row(i)[j] = batch_.wide ? column(j)[i] : Pair{}; });
      for (int j = i; j < width_ && !batch_.wide; ++j) set(row(i)[j], project(column(i), column(j), m_, 0));
    }
    for (int j = n_; j < width_; ++j)
      set(batch_.residual_norms(j - n_, member_), batch_.wide ? 0 : dot(column(j), column(j), m_).high);
  }

  /// Of two rows, in the units of S.
  [[nodiscard]] PLUMBLINE_PORTABLE double rough_dot(Line u, Line v) const {
    return sum(n_, [&](int j) { return u[j].high * v[j].high * (weight(j) * weight(j)); });
  }

  /// Returns the number of sweeps. The angles need few digits, but each rotation must be orthogonal in all.
  [[nodiscard]] PLUMBLINE_PORTABLE int rotate() const {
    int sweeps = 0;
    for (bool has_turned = true; has_turned && sweeps < most_sweeps; ++sweeps) {
      has_turned = false;
      for (int i = 0; i < batch_.order; ++i) {
        const Line u = row(i);
        double uu = rough_dot(u, u);
        for (int k = i + 1; k < batch_.order; ++k) {
          const Line v = row(k);
          const double vv = rough_dot(v, v);
          const double uv = rough_dot(u, v);
          if (std::fmin(uu, vv) <= least_square || uv * uv <= least_cosine * least_cosine * uu * vv) continue;
          const double half = (vv - uu) / 2;
          const double tangent = uv / (half + std::copysign(std::sqrt(half * half + uv * uv), half));
          const Pair cosine = inverse_root(batch::plus({1, 0}, batch::exact_product(tangent, tangent)));
          each(width_, [&](int j) {
            const Pair before = u[j];
            u[j] = times(cosine, batch::normalised(batch::plus_product(before, -tangent, v[j])));
            v[j] = times(cosine, batch::normalised(batch::plus_product(v[j], tangent, before)));
          });
          uu = rough_dot(u, u);
          has_turned = true;
        }
        set(singular_value(i), std::sqrt(uu));
      }
    }
    return sweeps;
  }

  /// A column of S meets sums of m terms, and the rotations of each sweep. Each costs a few roundings.
  [[nodiscard]] PLUMBLINE_PORTABLE double noise(int sweeps) const {
    return 2 * (m_ + 2 * batch_.order * sweeps + 8) * pair_unit * std::sqrt(1.0 * n_);
  }

  /// Settled if the inverse of a triangular T shows the full rank, which saves the rotations. It takes the place of S.
  [[nodiscard]] PLUMBLINE_PORTABLE Spectrum uncut() const {
    if (batch_.wide) return {false, 0};
    const double squares = sum(n_, [&](int j) {
      const Line inverse = column(j);
      double square = 0;
      for (int i = j; i >= 0; --i) {
        double rest = i == j ? 1 : 0;
        for (int k = i + 1; k <= j; ++k) rest -= row(i)[k].high * inverse[k].high;
        inverse[i].high = rest / row(i)[i].high;
        square += inverse[i].high * inverse[i].high / (weight(i) * weight(i));
      }
      return square;
    });
    each(n_, [&](int i) { singular_value(i) = 1; });
    // Half of it, for the errors of that inverse in plain doubles.
    const double least = 0.5 / std::sqrt(squares);
    const double most = std::sqrt(1.0 * n_);
    return {least > most * std::fmax(batch_.tolerance, n_ * 0x1p-52), noise(2), n_, most, least};
  }

  [[nodiscard]] PLUMBLINE_PORTABLE Spectrum cut(int sweeps, double tolerance) const {
    Spectrum found{sweeps < most_sweeps, noise(sweeps)};
    found.largest = largest(batch_.order, [&](int i) { return std::fabs(singular_value(i)); });
    for (int i = 0; i < batch_.order; ++i) {
      const double value = std::fabs(singular_value(i));
      const bool counts = value > tolerance * found.largest;
      set(singular_value(i), counts ? value : -value);
      if (counts) {
        ++found.rank;
        found.least = std::fmin(found.least, value);
      } else {
        found.dropped = std::fmax(found.dropped, value);
      }
    }
    // The real form has each singular value twice.
    found.is_settled = found.is_settled && found.rank % batch_.parts == 0;
    return found;
  }

  /// The scale of the rows must not decide the rank, and only the fit of one problem tries other scales.
  [[nodiscard]] PLUMBLINE_PORTABLE Spectrum reveal_rank() const {
    const int sweeps = rotate();
    Spectrum found = cut(sweeps, batch_.tolerance);
    if (!found.is_settled || found.rank == batch_.order || holds_in_every_row(found)) return found;
    // Where the singular values fall as evenly as those of a polynomial basis, no one of them owes its place to a row.
    constexpr double widest_even_step = 32;
    found.is_settled = found.least < widest_even_step * found.dropped && has_even_rows();
    if (!found.is_settled || batch_.tolerance > batch_.rounding_level) return found;
    // Some row shows more than rounding in what was cut. Scaling the rows of such a basis gains about this much.
    constexpr double gain = 16;
    found = cut(sweeps, batch_.tolerance / gain);
    return found.rank == batch_.order ? found : cut(sweeps, batch_.tolerance);
  }

  /// No row is light in all columns, and no column owes its length to a few heavy rows.
  [[nodiscard]] PLUMBLINE_PORTABLE bool has_even_rows() const {
    constexpr double light = 0x1p-8;
    for (int j = 0; j < n_; ++j) {
      const double large = sum(m_, [&](int i) { return std::fabs(scaled(i, j)) > light * light ? 1.0 : 0.0; });
      if (4 * large < sum(m_, [&](int i) { return element(i, j) != 0 ? 1.0 : 0.0; })) return false;
    }
    const auto is_light = [&](int i) {
      double most = 0;
      for (int j = 0; j < n_; ++j) most = std::fmax(most, std::fabs(scaled(i, j)));
      return most > 0 && most < light;
    };
    return first(m_, is_light) == m_;
  }

  /// Whether each null vector of an echelon basis cancels the terms of each row of A, which no scale can change.
  [[nodiscard]] PLUMBLINE_PORTABLE bool holds_in_every_row(const Spectrum& spectrum) const {
    const auto echelon = [&](int i, int j) -> double& { return space_[i * n_ + j].high; };
    for (int i = 0; i < batch_.order; ++i) each(n_, [&](int j) { echelon(i, j) = row(i)[j].high; });
    for (int i = 0; i < batch_.order; ++i) {
      if (singular_value(i) <= 0) continue;
      const double most = largest(n_, [&](int j) { return std::fabs(echelon(i, j)); });
      const int pivot = first(n_, [&](int j) { return std::fabs(echelon(i, j)) == most; });
      if (pivot == n_) return false;
      set(pivot_column(i), 1.0 * pivot);
      const double divisor = echelon(i, pivot);
      each(n_, [&](int j) { echelon(i, j) /= divisor; });
      for (int k = 0; k < batch_.order; ++k) {
        const double factor = echelon(k, pivot);
        if (k != i) each(n_, [&](int j) { echelon(k, j) -= factor * echelon(i, j); });
      }
    }
    // Without its noise, a null vector is 0 outside the columns that depend on each other.
    constexpr double margin = 64;
    constexpr double most_allowed = 0x1p-10;  // Or a row could pass by chance.
    const double noise = margin * (0x1p-52 + (spectrum.dropped + spectrum.noise) / spectrum.least);
    const double allowed = std::fmin(margin * std::fmax(batch_.tolerance, 0x1p-52), most_allowed);
    for (int j = 0; j < n_; ++j) {
      const auto fails = [&](int i) {
        double total = scaled(i, j);
        double terms = std::fabs(total);
        for (int k = 0; k < batch_.order; ++k) {
          if (singular_value(k) <= 0 || std::fabs(echelon(k, j)) <= std::fmin(noise, allowed)) continue;
          const double term = echelon(k, j) * scaled(i, static_cast<int>(pivot_column(k)));
          total -= term;
          terms += std::fabs(term);
        }
        // A term may have underflowed.
        return !(std::fabs(total) <= allowed * terms) || (terms < 0x1p-900 && element(i, j) != 0);
      };
      if (first(m_, fails) < m_) return false;
    }
    return true;
  }

  /// Of the columns of A that are not zeros. x counts in the units of the one with the lowest exponent.
  struct Units {
    int lowest;
    double shortest;
    double spread;  // The longest over the shortest, or 0 if the solution is unique, so that units do not matter.
  };

  [[nodiscard]] PLUMBLINE_PORTABLE double unit(const Units& units, int j) const {
    return weight(j) > 0 ? batch::shifted(1.0, exponent(j) - units.lowest) : 1;
  }

  [[nodiscard]] PLUMBLINE_PORTABLE Units find_units(bool is_unique) const {
    constexpr int beyond = 2000;  // Every exponent.
    Units units{beyond - static_cast<int>(largest(n_, [&](int j) { return weight(j) > 0 ? beyond - exponent(j) : 0; })),
                0, 0};
    const double most_weight = largest(n_, [&](int j) { return weight(j) / unit(units, j); });
    units.shortest = 1 / most_weight;
    if (!is_unique)
      units.spread = most_weight * largest(n_, [&](int j) { return weight(j) > 0 ? unit(units, j) / weight(j) : 0; });
    return units;
  }

  /// For each right-hand side, the length of the shortest solution with S. It and x() take the place of [S b].
  [[nodiscard]] PLUMBLINE_PORTABLE double& least_length(int side) const { return space_[n_ + side].high; }
  /// In `high` an element in the Units, and in `low` in those of S.
  [[nodiscard]] PLUMBLINE_PORTABLE Pair& x(int j) const { return space_[j]; }

  /// Writes x and the residual norms. Returns the bound, or NaN if the member needs the fit of one problem.
  [[nodiscard]] PLUMBLINE_PORTABLE double solve(const Spectrum& spectrum) const {
    const Units units = find_units(spectrum.rank == n_);
    each(batch_.sides, [&](int side) {
      double square = 0;
      for (int i = 0; i < batch_.order; ++i) {
        const double part = singular_value(i) > 0 ? row(i)[n_ + side].high / singular_value(i) : 0;
        square += part * part;
      }
      least_length(side) = std::sqrt(square);
    });
    for (int i = 0; i < batch_.order && units.spread > 0; ++i)
      each(n_, [&](int j) { row(i)[j] = times(row(i)[j], {unit(units, j), 0}); });
    for (int i = 0; i < batch_.order; ++i) {
      for (int k = i; k < batch_.order && singular_value(i) > 0; ++k)
        if (singular_value(k) > 0) project(row(i), row(k), n_, batch_.sides);
    }
    double worst = 0;
    for (int side = 0; side < batch_.sides; ++side) {
      const double residual = write(units, side);
      if (weight(n_ + side) == 0 || spectrum.rank == 0) continue;
      const double own = bound(spectrum, units, side, residual);
      if (std::isnan(own)) return own;
      worst = std::fmax(worst, own);
    }
    return worst;
  }

  /// Returns the residual norm for the scaled b.
  [[nodiscard]] PLUMBLINE_PORTABLE double write(const Units& units, int side) const {
    const int own = n_ + side;
    each(n_, [&](int j) {
      Pair total{};
      for (int i = 0; i < batch_.order; ++i)
        if (singular_value(i) > 0) total = batch::plus_product(total, row(i)[j], row(i)[own]);
      const int shift = units.spread > 0 ? 0 : units.lowest - exponent(j);
      batch_.set_x(member_, j, side, batch::shifted(total.high, exponent(own) - units.lowest + shift));
      x(j) = {batch::shifted(total.high, shift),
              weight(j) > 0 ? total.high * (units.spread > 0 ? unit(units, j) : 1) / weight(j) : 0};
    });
    double square = batch_.residual_norms(side, member_);
    for (int i = 0; i < batch_.order; ++i) {
      if (singular_value(i) > 0) continue;
      const double missed = row(i)[own].high - sum(n_, [&](int j) { return row(i)[j].high * x(j).high; });
      square += missed * missed;
    }
    set(batch_.residual_norms(side, member_), batch::shifted(std::sqrt(square), exponent(own)));
    return std::sqrt(square);
  }

  /// To first order (Wedin, 1973): the singular vectors that count turn by a change in S over the gap to the others.
  [[nodiscard]] PLUMBLINE_PORTABLE double bound(const Spectrum& spectrum, const Units& units, int side,
                                                double residual) const {
    constexpr double loosest = 0x1p-35;  // Past this, more digits are worth their time.
    constexpr double first_order_limit = 0.25;
    constexpr double least_safe_length = 0x1p-400;  // Or its squares may have underflowed.
    // More shows that the rounding errors of long columns stand in for a short one.
    constexpr double most_growth = 1e3;

    const double most = largest(n_, [&](int j) { return std::fabs(x(j).high); });
    const double length = std::sqrt(sum(n_, [&](int j) { return x(j).low * x(j).low; }));
    const double gap = spectrum.least - spectrum.dropped;
    const double per_turn =
        2 * (units.spread * std::sqrt(1.0 * n_) + (length + residual / spectrum.least) / units.shortest / most);
    const bool is_exact = spectrum.dropped <= spectrum.noise;
    // Near a lower rank, more digits would not help the bound, as long as the short columns show beside the long ones.
    const bool is_good = is_exact
                             ? spectrum.noise / gap * per_turn <= loosest
                             : spectrum.noise * units.spread <= 0x1p-20 && length <= most_growth * least_length(side);
    const bool is_in_range =
        length > least_safe_length && batch_.is_in_range(batch::shifted(most, exponent(n_ + side) - units.lowest));
    if (!is_good || !is_in_range) return not_a_number;

    // Numbers near a lower rank fit many matrices of that rank equally well, and x* may belong to any.
    const double near =
        std::fmin(std::fmax(spectrum.dropped / spectrum.largest, batch_.epsilon() / 2), batch_.rounding_level);
    const double ambiguity = is_exact ? 0 : 2 * near * spectrum.largest + n_ * least_cosine * spectrum.dropped;
    const double turn = (spectrum.noise + ambiguity) / gap;
    return turn * std::fmax(units.spread, 1) <= first_order_limit ? turn * per_turn + batch_.epsilon()
                                                                  : batch::infinity;
  }

  Team team_;
  const FitBatch& batch_;
  Index member_;
  int m_;
  int n_;
  int width_;
  Line space_;
};

}  // namespace plumbline::backend::fit
