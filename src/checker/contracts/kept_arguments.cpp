#include "checker/contracts/kept_arguments.hpp"

namespace plumbline::contracts {
namespace {

/// A program with ever new shapes would fill memory. What has been kept outlives the table.
constexpr std::size_t most_bases = 4096;

bool is_comparable(const Arguments& a, const Arguments& b) {
  return a.routine == b.routine && a.device_scalars == b.device_scalars && a.list.size() == b.list.size();
}

}  // namespace

KeptArguments::KeptArguments(const Arguments& arguments, std::shared_ptr<const Arguments> base)
    : base_(std::move(base)) {
  for (std::size_t position = 0; position < arguments.list.size(); ++position)
    if (arguments.list[position] != base_->list[position])
      differences_.emplace_back(position, arguments.list[position]);
}

Arguments KeptArguments::restored() const {
  Arguments arguments = *base_;
  for (const auto& [position, argument] : differences_) arguments.list[position] = argument;
  return arguments;
}

KeptArguments ArgumentKeeper::keep(const Arguments& arguments, std::uint64_t kind) {
  if (bases_.size() >= most_bases) bases_.clear();
  std::shared_ptr<const Arguments>& base = bases_[kind];
  if (base == nullptr || !is_comparable(*base, arguments)) base = std::make_shared<const Arguments>(arguments);
  return {arguments, base};
}

}  // namespace plumbline::contracts
