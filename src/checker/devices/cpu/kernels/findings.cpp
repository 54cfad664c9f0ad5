#include "checker/devices/cpu/kernels/findings.hpp"

#include <execinfo.h>
#include <fmt/core.h>
#include <unistd.h>

#include "checker/devices/cpu/kernels/block.hpp"
#include "checker/devices/cpu/replacements.hpp"
#include "checker/state/channel.hpp"

namespace plumbline::devices::cpu::kernels {
namespace {

constexpr std::size_t most_frames = 48;
/// The two windows of a copy have sites this far apart.
constexpr Address site_tolerance = 4;

/// From `site` outwards, or from here if that is 0. A fibre's stack ends at its kernel, so the launch's follows.
std::vector<Address> stack_from(const Worker& worker, Address site) {
  std::array<void*, most_frames> frames{};
  std::vector<Address> stack(backtrace(frames.data(), frames.size()));
  for (std::size_t i = 0; i < stack.size(); ++i) stack[i] = reinterpret_cast<Address>(frames[i]);
  if (site != 0) {
    stack.erase(stack.begin(), std::ranges::find_if(stack, [&](Address at) { return at - site <= site_tolerance; }));
    if (stack.empty()) stack.push_back(site);
  }
  if (worker.is_in_kernel()) {
    // On the launching thread, the scheduler's stack goes on into the launch.
    const std::vector<Address>& launch = *worker.run->launch.site.stack;
    stack.erase(std::ranges::find_first_of(stack, launch), stack.end());
    stack.insert(stack.end(), launch.begin(), launch.end());
  }
  return stack;
}

state::FindingKey key_of(const Worker& worker, const protocol::Finding& finding, Address site) {
  return {finding.rule, worker.run->launch.name, {site}, finding.severity == protocol::Severity::warning};
}

}  // namespace

void refuse(Worker& worker, std::string_view feature) {
  const Worker::Unwatched unwatched(worker);
  const std::vector<Address> stack = stack_from(worker, 0);
  const state::ActingFor acting({0, &stack});
  cpu_device().outcome.deliver();
  state::stop(fmt::format("the CPU device cannot run {}{}; run the program on a GPU", feature,
                          worker.run != nullptr ? fmt::format(" (in {})", worker.run->launch.name) : ""));
}

Draft::Draft(Worker& worker, protocol::Rule rule, protocol::Severity severity, Address site)
    : worker_(worker),
      unwatched_(worker),
      site_(site),
      finding_{rule, severity, std::string(worker.run->launch.name)} {}

bool Draft::is_repeat() const { return state::repeat_finding(key_of(worker_, finding_, site_)); }

std::string Draft::mention(state::Site site) {
  finding_.mentions.push_back(state::trace_of(site));
  return protocol::mention_token(finding_.mentions.size() - 1);
}

std::string Draft::thread(unsigned rank) const {
  const dim3 size = worker_.run->launch.block;
  return fmt::format("thread ({},{},{})", rank % size.x, rank / size.x % size.y, rank / size.x / size.y);
}

std::string Draft::subject(unsigned rank) const {
  if (!worker_.is_in_kernel()) return "It";
  const Launch& launch = worker_.run->launch;
  const uint3 block = *worker_.variables.block_index;
  return fmt::format("The grid is {} x {} x {} blocks of {} x {} x {} threads.\nIn block ({},{},{}), {}", launch.grid.x,
                     launch.grid.y, launch.grid.z, launch.block.x, launch.block.y, launch.block.z, block.x, block.y,
                     block.z, thread(rank));
}

void Draft::send(std::string_view what, std::string evidence, std::string fix) {
  const std::vector<Address> stack = stack_from(worker_, site_);
  finding_.headline = fmt::format("{} {}", finding_.routine, what);
  finding_.evidence = std::move(evidence);
  finding_.fix = std::move(fix);
  finding_.trace = state::trace_of({0, &stack});
  state::send_finding(key_of(worker_, finding_, site_), state::now(), [&] { return finding_; });
}

void Draft::fail(cudaError_t error, std::string_view what, std::string evidence, std::string fix) {
  const bool is_in_kernel = worker_.is_in_kernel();
  evidence += is_in_kernel ? "\nThe kernel was stopped there, and the program's next wait for it fails."
                           : "\nThe program was stopped there.";
  if (worker_.run->abandon(error)) send(what, std::move(evidence), std::move(fix));
  if (is_in_kernel) worker_.block->stop_thread();
  // Host code has no thread to give up.
  state::count_checked();
  std::fflush(nullptr);
  _exit(EXIT_FAILURE);
}

}  // namespace plumbline::devices::cpu::kernels
