// Exact intersection of footprints. A column is an arithmetic progression of addresses, and two progressions meet
// where a linear Diophantine equation has a solution; ranges and periods prune the pairs of columns to try.
#include <cstdlib>
#include <numeric>
#include <utility>

#include "model/footprint.hpp"

namespace plumbline::model {
namespace {

using Wide = __int128;

Wide floor_divide(Wide a, Wide b) { return a / b - ((a % b != 0) && ((a < 0) != (b < 0)) ? 1 : 0); }
Wide ceil_divide(Wide a, Wide b) { return -floor_divide(-a, b); }
Wide modulo(Wide a, Wide b) { return a - floor_divide(a, b) * b; }

/// `count` pieces of `width` bytes, `step` > 0 bytes apart.
struct Run {
  Wide start;
  Wide count;
  Wide step;
  Wide width;

  [[nodiscard]] Wide end() const { return start + (count - 1) * step + width; }
};

Run column_run(const Footprint& a, Index column) {
  const Index first = a.first_row(column);
  const Index count = a.end_row(column) - first;
  const Wide start = a.at(a.row_stride < 0 ? first + count - 1 : first, column);
  const Wide step = Wide{std::abs(a.row_stride)} * a.element_bytes;
  if (count > 1 && step > a.element_bytes) return {start, count, step, a.element_bytes};
  const Wide width = (count - 1) * step + a.element_bytes;
  return {start, 1, width, width};
}

/// The x with a x = 1 (mod m), for coprime a and m.
Wide inverse(Wide a, Wide m) {
  Wide x = 1;
  Wide next_x = 0;
  for (Wide b = m; b != 0;) {
    const Wide quotient = a / b;
    a = std::exchange(b, a - quotient * b);
    x = std::exchange(next_x, x - quotient * next_x);
  }
  return modulo(x, m);
}

std::optional<Address> meet(const Run& a, const Run& b) {
  if (a.end() <= b.start || b.end() <= a.start) return std::nullopt;
  if (b.count == 1) {
    const Wide piece = a.start + a.step * std::max<Wide>(0, floor_divide(b.start - a.start - a.width, a.step) + 1);
    if (piece >= b.end()) return std::nullopt;
    return static_cast<Address>(std::max(piece, b.start));
  }
  if (a.count == 1) return meet(b, a);
  // Piece i of a meets piece j of b if i a.step - j b.step = gap + shift, for a shift within their widths.
  const Wide divisor = std::gcd(static_cast<Index>(a.step), static_cast<Index>(b.step));
  const Wide period = b.step / divisor;
  const Wide gap = b.start - a.start;
  for (Wide target = ceil_divide(gap + 1 - a.width, divisor) * divisor; target < gap + b.width; target += divisor) {
    const Wide residue = modulo(modulo(target / divisor, period) * inverse(a.step / divisor, period), period);
    const Wide least = std::max<Wide>(0, ceil_divide(target, a.step));
    const Wide i = least + modulo(residue - least, period);
    const Wide j = (i * a.step - target) / b.step;
    if (i < a.count && j < b.count) return static_cast<Address>(std::max(a.start + i * a.step, b.start + j * b.step));
  }
  return std::nullopt;
}

struct Span {
  Index first;
  Index end;
};

/// Those k of `all` for which [low, high) moved by k * step bytes can reach into `target`.
Span reaching(Span all, Wide low, Wide high, Wide step, ByteRange target) {
  if (step == 0) return all;
  Wide from = Wide{target.begin} - high + 1;
  Wide to = Wide{target.end} - low - 1;
  if (step < 0) std::swap(from, to);
  return {static_cast<Index>(std::clamp<Wide>(ceil_divide(from, step), all.first, all.end)),
          static_cast<Index>(std::clamp<Wide>(floor_divide(to, step) + 1, all.first, all.end))};
}

Span columns_reaching(const Footprint& a, ByteRange target) {
  Span span{a.first_column(), a.end_column()};
  if (a.stride_growth != 0) return span;
  const Wide row_step = Wide{a.row_stride} * a.element_bytes;
  const Wide column_step = Wide{a.column_stride} * a.element_bytes;
  const auto narrow = [&](Wide top, Wide bottom, Wide step) {
    span = reaching(span, a.address + std::min(top, bottom), a.address + std::max(top, bottom) + a.element_bytes, step,
                    target);
  };
  narrow(0, (a.rows - 1) * row_step, column_step);
  if (a.lower + a.upper < a.rows) narrow(-a.upper * row_step, a.lower * row_step, row_step + column_step);
  return span;
}

Span members_reaching(const Footprint& a, ByteRange target) {
  const ByteRange first = a.member(0).range();
  return reaching({0, a.batch_stride == 0 ? 1 : a.batches}, first.begin, first.end,
                  Wide{a.batch_stride} * a.element_bytes, target);
}

/// The same cells, with columns along the shorter stride so that few of them interleave.
Footprint with_compact_columns(Footprint a) {
  const bool flip = a.rows == 1 || (a.columns > 1 && std::abs(a.column_stride) < std::abs(a.row_stride));
  if (flip && a.stride_growth == 0) {
    std::swap(a.rows, a.columns);
    std::swap(a.row_stride, a.column_stride);
    std::swap(a.lower, a.upper);
  }
  return a;
}

/// Whether a and b keep to different parts of each `period` bytes, as blocks of one matrix do.
bool apart_modulo(const Footprint& a, const Footprint& b, Index period) {
  if (period == 0) return false;
  const ByteRange first = folded(a, period);
  const ByteRange second = folded(b, period);
  const Wide distance = modulo(Wide{second.begin} - first.begin, period);
  return distance >= Wide{first.size()} && distance + second.size() <= period;
}

std::optional<Address> meet_members(const Footprint& a, const Footprint& b) {
  for (const Index stride : {a.column_stride, a.row_stride})
    if (apart_modulo(a, b, std::abs(stride) * a.element_bytes)) return std::nullopt;
  const Span outer = columns_reaching(a, b.range());
  for (Index j = outer.first; j < outer.end; ++j) {
    const Run run = column_run(a, j);
    const Span inner = columns_reaching(b, {static_cast<Address>(run.start), static_cast<Address>(run.end())});
    for (Index k = inner.first; k < inner.end; ++k)
      if (const auto shared = meet(run, column_run(b, k))) return shared;
  }
  return std::nullopt;
}

bool member_overlaps_itself(const Footprint& a) {
  if (a.stride_growth != 0) return false;
  const Index down = std::abs(a.row_stride);
  if (down > 0 && (a.columns == 1 || std::abs(a.column_stride) >= down * a.rows)) return false;
  if (down > 0 && std::abs(a.column_stride + a.row_stride) >= down * (a.lower + a.upper + Wide{1})) return false;
  for (Index j = a.first_column(); j < a.end_column(); ++j) {
    if (down == 0 && a.end_row(j) - a.first_row(j) > 1) return true;
    const Run run = column_run(a, j);
    const Span others = columns_reaching(a, {static_cast<Address>(run.start), static_cast<Address>(run.end())});
    for (Index k = std::max(j + 1, others.first); k < others.end; ++k)
      if (meet(run, column_run(a, k))) return true;
  }
  return false;
}

}  // namespace

ByteRange folded(const Footprint& a, Index period) {
  if (a.stride_growth != 0) return a.range();
  Footprint box = a;
  box.lower = box.upper = Footprint::all_diagonals;
  if (a.row_stride * a.element_bytes % period == 0) box.rows = 1;
  if (a.column_stride * a.element_bytes % period == 0) box.columns = 1;
  return box.range();
}

std::optional<Address> shared_byte(const Footprint& a, const Footprint& b) {
  const ByteRange b_range = b.range();
  if (!a.range().intersects(b_range)) return std::nullopt;
  if (a.batches > 1 && b.batches > 1 && a.batch_stride * a.element_bytes == b.batch_stride * b.element_bytes) {
    // Two members that meet can be moved together until one of them is the first of its batch.
    const auto shared = shared_byte(a.member(0), b);
    return shared ? shared : shared_byte(a, b.member(0));
  }
  const Footprint first = with_compact_columns(a);
  const Footprint second = with_compact_columns(b);
  const Span outer = members_reaching(first, b_range);
  for (Index p = outer.first; p < outer.end; ++p) {
    const Footprint member = first.member(p);
    const Span inner = members_reaching(second, member.range());
    for (Index q = inner.first; q < inner.end; ++q)
      if (const auto shared = meet_members(member, second.member(q))) return shared;
  }
  return std::nullopt;
}

bool overlaps_itself(const Footprint& a) {
  if (a.empty()) return false;
  if (member_overlaps_itself(with_compact_columns(a))) return true;
  if (a.batches == 1) return false;
  // Members are translates of one another, so any two that meet can be moved until one is the first.
  Footprint rest = a;
  rest.address = a.at(0, 0, 1);
  rest.batches = a.batches - 1;
  return overlap(a.member(0), rest);
}

std::optional<Position> locate(const Footprint& a, Address address) {
  if (a.empty()) return std::nullopt;
  const ByteRange byte{address, address + 1};
  const Span members = members_reaching(a, byte);
  for (Index batch = members.first; batch < members.end; ++batch) {
    const Footprint member = a.member(batch);
    const Span columns = columns_reaching(member, byte);
    for (Index column = columns.first; column < columns.end; ++column) {
      if (!meet(column_run(member, column), {address, 1, 1, 1})) continue;
      const Wide elements = floor_divide(Wide{address} - member.at(0, column), a.element_bytes);
      const Index row = a.row_stride == 0 ? a.first_row(column) : static_cast<Index>(elements / a.row_stride);
      return Position{row, column, batch};
    }
  }
  return std::nullopt;
}

}  // namespace plumbline::model
