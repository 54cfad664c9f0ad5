// plumbline coverage
#include <fmt/core.h>

#include <array>
#include <map>
#include <utility>

#include "checker/contracts/routine.hpp"
#include "cli/commands.hpp"

namespace plumbline::cli {
namespace {

constexpr std::size_t line_width = 120;
constexpr std::size_t indent = 14;

constexpr std::array<std::string_view, 3> libraries{"cuBLAS", "cuSOLVER", "cuSPARSE"};
constexpr std::array<std::string_view, 3> not_checked{
    "cublasXt, cublasLtMatrixTransform; cublasLtMatmul with tiled layouts or a vector alpha",
    "every other dense routine (sytrf, sygvd, syevdx, gesvdp, geev, ...), cusolverSp, cusolverRf, cusolverMg",
    "every other routine (SpGEMM, SDDMM, csrilu02, sorting, ...), and the BSR and ELL formats"};

void print_family(std::string_view family, const std::vector<std::string_view>& names) {
  std::string line = fmt::format("  {:<{}}", family, indent - 2);
  for (const std::string_view name : names) {
    if (line.size() + 1 + name.size() > line_width) fmt::print("{}\n", std::exchange(line, std::string(indent, ' ')));
    line += fmt::format(" {}", name);
  }
  fmt::print("{}\n", line);
}

int print_coverage() {
  std::array<std::map<std::string_view, std::vector<std::string_view>>, libraries.size()> families;
  for (const contracts::Routine& routine : contracts::all_routines()) {
    auto& names = families[static_cast<std::size_t>(routine.library)][routine.family];
    const bool listed = std::ranges::count(names, routine.name) > 0;  // The legacy routines share their names.
    if (routine.step != contracts::Step::size_query && !listed) names.push_back(routine.name);
  }
  for (std::size_t library = 0; library < libraries.size(); ++library) {
    fmt::print("{}, checked:\n", libraries[library]);
    for (const auto& [family, names] : families[library]) print_family(family, names);
    fmt::print("{}, not checked: {}\n\n", libraries[library], not_checked[library]);
  }
  fmt::print(
      "Names from cublas.h are checked in that API too. A call that is not checked runs as usual on a GPU and is\n"
      "counted by name in the summary; on the CPU device it ends the run.\n");
  return 0;
}

}  // namespace

Command coverage_command() {
  return {.name = "coverage",
          .summary = "List the routines that are checked, and those that are not",
          .action = print_coverage};
}

}  // namespace plumbline::cli
