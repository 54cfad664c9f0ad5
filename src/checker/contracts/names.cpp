#include "checker/contracts/names.hpp"

#include <mutex>
#include <set>

namespace plumbline::contracts {

const std::string& lasting(std::string_view name) {
  static std::mutex mutex;
  static auto& names = *new std::set<std::string, std::less<>>;
  const std::scoped_lock lock(mutex);
  const auto known = names.find(name);
  return known != names.end() ? *known : *names.emplace(name).first;
}

}  // namespace plumbline::contracts
