#include "report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdio>

namespace plumbline::bench {
namespace {

bool against_floor(const Row& row) { return row.problem.target.against == Target::Against::floor; }
const char* yardstick(const Row& row) { return against_floor(row) ? "floor" : "vendor"; }

const char* verdict(const Row& row) {
  if (!row.right()) return "WRONG";
  if (row.ratio() == 0) return "-";
  return row.met() ? "met" : "MISSED";
}

}  // namespace

double Row::ratio() const {
  if (!failure.empty()) return 0;
  return against_floor(*this) ? measured.ours / measured.floor : measured.vendor / measured.ours;
}

bool Row::met() const {
  return right() && (against_floor(*this) ? ratio() <= problem.target.ratio : ratio() >= problem.target.ratio);
}

void print_heading(const Platform& platform, const Ceilings& ceilings) {
  fmt::print("{}; {}\ncopy {:.0f} GB/s, dgemm {:.0f} GFLOP/s\n\n", platform.device.name(), platform.libraries,
             ceilings.bytes_per_second / 1e9, ceilings.flops / 1e9);
  fmt::print("{:<22} {:>9} {:>10} {:>8} {:>7}  {:<11} {:>6}\n", "name", "ours, us", "vendor, us", "floor, us", "error",
             "target", "ratio");
}

void print_row(const Row& row) {
  const Measurement& m = row.measured;
  std::string notes = describe(row.problem);
  for (const std::string& note : {m.route, m.vendor_way, row.failure})
    if (!note.empty()) notes += "; " + note;
  for (const auto& [name, time] : m.other_times) notes += fmt::format("; {} {:.0f} us", name, time * 1e6);
  fmt::print("{:<22} {:9.1f} {:10.1f} {:9.1f} {:7.0e}  {:<6} {:<4.3g} {:6.2f} {:<6}  {}\n", row.problem.name,
             m.ours * 1e6, m.vendor * 1e6, m.floor * 1e6, m.error, yardstick(row),
             std::round(row.problem.target.ratio * 100) / 100, row.ratio(), verdict(row), notes);
  std::fflush(stdout);
}

void print_sweep(std::vector<Row> rows, int worst) {
  std::ranges::sort(rows, {}, [](const Row& row) { return std::pair(row.right(), row.ratio()); });
  for (const Row& row : std::span(rows).first(std::min<std::size_t>(worst, rows.size()))) print_row(row);
  std::map<std::string_view, std::vector<const Row*>> operations;
  for (const Row& row : rows) operations[name_of(row.problem.operation)].push_back(&row);
  fmt::print("\n");
  for (const auto& [name, points] : operations)
    fmt::print("{:<16} {:4} points, {:3} missed, {} wrong; times the vendor's speed: least {:.2f}, median {:.2f}\n",
               name, points.size(), std::ranges::count(points, false, &Row::met),
               std::ranges::count(points, false, &Row::right), points.front()->ratio(),
               points[points.size() / 2]->ratio());
}

void write_json(std::ostream& out, const Platform& platform, const Ceilings& ceilings, const std::vector<Row>& rows) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const Row& row : rows) {
    const Measurement& m = row.measured;
    Json& item = list.emplace_back();
    item["name"] = row.problem.name;
    item["operation"] = name_of(row.problem.operation);
    item["problem"] = describe(row.problem);
    item["ours_us"] = m.ours * 1e6;
    item["vendor_us"] = m.vendor * 1e6;
    item["floor_us"] = m.floor * 1e6;
    item["error"] = row.failure.empty() ? m.error : NAN;
    item["target"] = yardstick(row);
    item["target_ratio"] = row.problem.target.ratio;
    item["right"] = row.right();
    item["met"] = row.met();
    if (!m.route.empty()) item["route"] = m.route;
    if (!m.vendor_way.empty()) item["vendor_way"] = m.vendor_way;
    if (!row.failure.empty()) item["failure"] = row.failure;
    for (const auto& [name, time] : m.other_times) item[name + "_us"] = time * 1e6;
  }
  const Json document{{"schema", 1},
                      {"device", platform.device.name()},
                      {"libraries", platform.libraries},
                      {"copy_bytes_per_second", ceilings.bytes_per_second},
                      {"dgemm_flops", ceilings.flops},
                      {"rows", list}};
  out << document.dump(1) << '\n';
}

}  // namespace plumbline::bench
